from tests.bots import launch, plugin, quick_imports
from tests.commands import arena

__all__ = [
    "arena",
    "launch",
    "plugin",
    "quick_imports",
]
