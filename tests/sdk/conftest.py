from tests.bots import bot_file, launch, plugin

__all__ = [
    "bot_file",
    "launch",
    "plugin",
]
