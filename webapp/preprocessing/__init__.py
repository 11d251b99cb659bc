"""Convert strokes or a picture to a 28×28 image. As in MNIST, ink is bright and the background is 0."""
