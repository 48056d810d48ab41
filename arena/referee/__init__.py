"""The match loop, dealing and records. Storage, bots and time are handed in."""
