"""Synthetic training data: letterforms, scribbles and data augmentation."""
