"""Playing in a real room: entrants' codes, assistants, and scores from real cards."""
