"""The one pipeline, from a dataset and a request to results."""
