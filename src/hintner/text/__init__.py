"""Documents, spans, words and passages, all with offsets into the untouched text."""
