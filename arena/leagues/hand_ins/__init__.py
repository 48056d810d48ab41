"""A league that takes its entrants' code, for its organiser to play on their own machine."""
