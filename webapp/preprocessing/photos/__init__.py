"""Finding the ink in a picture."""
