"""What makes Jinja quick enough to draw a table at every move."""
