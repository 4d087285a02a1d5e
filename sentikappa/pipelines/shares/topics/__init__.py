"""Topics: named word lists, whose mentions say what the texts of a label are about."""
