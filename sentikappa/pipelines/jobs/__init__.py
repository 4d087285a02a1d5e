"""What experiments, studies, shares, models and scorings share before their work begins."""
