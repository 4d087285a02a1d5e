"""A table of text cells, and what its columns and rows mean."""
