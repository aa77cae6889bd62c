"""One writer a file. `hintner.formats.catalogue` gives them their names."""
