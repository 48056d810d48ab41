"""Defaults for running a server. Each has a flag and an `ARENA_*` variable (docs/operating.md)."""

from pathlib import Path

DEFAULT_DATA_DIR = Path("arena-data")
DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 8000
