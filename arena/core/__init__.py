"""What every feature's use cases stand on: the arena, who is asking, errors and change notices."""
