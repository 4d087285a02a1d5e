"""What is known of a dataset once it is read: its description, audit and language."""
