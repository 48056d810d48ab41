"""The player's page of an evening, and the organiser's."""
