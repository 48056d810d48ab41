from tests.bots import bot_file, launch, plugin, quick_imports

__all__ = [
    "bot_file",
    "launch",
    "plugin",
    "quick_imports",
]
