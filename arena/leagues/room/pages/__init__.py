"""The pages of a real room."""
