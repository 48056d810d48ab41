from tests.bots import bot_file, launch, puppet
from tests.commands import arena
from tests.node_starter import node_bot, node_modules

__all__ = ["arena", "bot_file", "launch", "node_bot", "node_modules", "puppet"]
