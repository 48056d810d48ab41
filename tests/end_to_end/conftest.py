from tests.bots import launch, plugin
from tests.commands import arena

__all__ = [
    "arena",
    "launch",
    "plugin",
]
