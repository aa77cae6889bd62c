"""hintner inside other libraries: spaCy and Ray Data."""
