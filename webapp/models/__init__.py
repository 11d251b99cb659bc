"""A model is a network with class names. Here are its file format, its store, prediction and evaluation."""
