"""The data page: a model's training and test examples, its confusion matrix, and its misclassified examples."""
