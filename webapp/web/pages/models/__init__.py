"""The lists on the Train page: save, share, rename, download, upload and delete runs and models."""
