"""A bot's pages, its owner's forms and the guide."""
