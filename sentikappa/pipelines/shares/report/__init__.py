"""Shares for people: sentences, charts and tables, as one HTML file or as part of a page."""
