"""The `hybrid` system."""
