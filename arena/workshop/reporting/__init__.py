"""Where a bot's points go, beside what `hard` makes of the same cards."""
