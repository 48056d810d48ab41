"""`arena bot`: the bot author's tools."""
