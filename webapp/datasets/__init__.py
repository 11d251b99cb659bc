"""Training and test data: MNIST, sketches, bit patterns, synthetic images and users' files."""
