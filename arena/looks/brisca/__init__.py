"""How Brisca looks."""
