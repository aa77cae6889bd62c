"""Tagging, and the model folder. Nothing here needs torch or transformers."""
