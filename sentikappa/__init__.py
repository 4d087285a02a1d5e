"""Trust a ready-made sentiment system, or train your own? Measure it on your corpus."""
