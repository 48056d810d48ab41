"""What a server does by itself: running matches, and work that falls due."""
