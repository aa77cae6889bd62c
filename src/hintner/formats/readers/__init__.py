"""One reader a file. `hintner.formats.catalogue` says which of them a file gets."""
