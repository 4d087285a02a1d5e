"""The `hybrid` system and its sentence encoder."""
