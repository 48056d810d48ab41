"""Submitted bots: admission, checks, the gateway and the guide."""
