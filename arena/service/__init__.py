"""Use cases. This is the one place that opens a transaction."""
