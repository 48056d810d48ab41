"""Reaching submitted bots, at their addresses or over the streams that they dial in."""
