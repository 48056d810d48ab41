"""What needs no database: local play and the bot author's tools."""
