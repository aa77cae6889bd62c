"""What is served over HTTP: the tagging server and the review page."""
