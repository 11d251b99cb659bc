"""The glossary: one sentence for each term, and a link to where it can be seen."""
