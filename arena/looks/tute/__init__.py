"""How Tute looks."""
