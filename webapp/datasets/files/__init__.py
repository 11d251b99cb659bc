"""Read data sets from users' files. `reading.read_dataset` is the entry point; each format has a module."""
