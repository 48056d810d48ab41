"""Giving every queued match a runner, in this process or on a worker."""
