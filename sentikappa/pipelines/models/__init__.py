"""Models that label new texts: fitting, saving, loading and asking them."""
