"""The download of docs/notebook.ipynb, zipped with the module and the data that it imports."""
