"""The house bots that play Truco above `easy`."""
