"""Lists of matches, replays and the coach."""
