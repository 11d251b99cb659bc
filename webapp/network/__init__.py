"""Neural networks in plain NumPy, independent of any data set."""
