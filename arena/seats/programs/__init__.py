"""Any program as a bot: a turn a line on its standard input, and its action on a line."""
