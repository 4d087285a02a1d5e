"""The `linear` system: n-grams, TF-IDF and logistic regression."""
