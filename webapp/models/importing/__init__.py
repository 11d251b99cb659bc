"""Read arrays from the files that other programs write, and arrange them as a network's weights."""
