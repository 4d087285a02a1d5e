"""Systems that score a text with a word list."""
