"""What a model folder holds under `report/`: a page for people, and the terms for `suggest`."""
