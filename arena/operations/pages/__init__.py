"""The admin's pages, probes and metrics."""
