"""How Truco looks."""
