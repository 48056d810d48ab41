from tests.bots import launch, puppet
from tests.commands import arena

__all__ = ["arena", "launch", "puppet"]
