from tests.bots import bot_file, launch
from tests.commands import arena

__all__ = ["arena", "bot_file", "launch"]
