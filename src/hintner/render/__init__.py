"""Plain data, laid out for people to read."""
