"""Train a named-entity recogniser from the hints you already have."""
