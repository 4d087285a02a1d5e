"""The `random_forest` system and its kernel."""
