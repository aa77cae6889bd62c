"""`python -m hintner`."""

from hintner.cli import main

main()
