"""The Learn page: step through the notebook's `train`, then change the weights by hand."""
