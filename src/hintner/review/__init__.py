"""`hintner review` without its page: questions, retraining, the answers file and the audit."""
