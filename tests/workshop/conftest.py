from tests.bots import bot_file, launch, puppet, quick_imports
from tests.commands import arena

__all__ = ["arena", "bot_file", "launch", "puppet", "quick_imports"]
