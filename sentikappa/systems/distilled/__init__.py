"""The `distilled` system: a quick student of `hybrid`."""
