"""How the network in network/notebook.py learns. Every value in this package comes from running that file."""
