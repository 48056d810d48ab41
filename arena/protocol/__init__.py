"""The bot protocol: its messages as Python values, the generated stubs, and conversion."""
