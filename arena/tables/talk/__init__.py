"""Chat and voice in rooms."""
