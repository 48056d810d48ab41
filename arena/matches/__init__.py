"""Starting, running and finishing matches; their records, replays and coach."""
