"""The house bots. They plug in through the `arena.bots` entry point, as anybody's would."""
