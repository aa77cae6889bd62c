"""Term matching, and the evidence that every hint becomes."""
