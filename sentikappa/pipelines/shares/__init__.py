"""Each label's share of a dataset, overall, by group and over time."""
