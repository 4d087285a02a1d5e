"""The functions that `import sentikappa` offers, and what they share."""
