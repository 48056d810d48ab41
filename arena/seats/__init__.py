"""The bots that fill seats: house bots, Python files and gRPC addresses."""
