"""What every pipeline reads: a dataset's rows, its columns, and answers given for it."""
