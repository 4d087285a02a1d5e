"""Systems behind an API, whose answers cost money and are cached."""
