"""What is made of a table: a dataset, texts to score, answers or labels."""
