"""The bots that fill seats: house bots, Python files, programs and gRPC addresses."""
