"""Which of a dataset's rows a line of a later file is about."""
