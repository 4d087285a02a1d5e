"""From a dataset and a request to a result: a comparison, shares, or a model."""
