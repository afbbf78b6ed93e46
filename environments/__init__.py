"""The world: networks, click rates, feedback among ads, the epoch scheduler and regret."""

from .episode import Episode
from .errors import InputError, PolicyError
from .feedback import Feedback
from .network import Network
from .setting import Setting
from .simulation import Simulation
from .world import CASCADE, DIRECT, SIDE, World

__all__ = [
    "CASCADE",
    "DIRECT",
    "SIDE",
    "Episode",
    "Feedback",
    "InputError",
    "Network",
    "PolicyError",
    "Setting",
    "Simulation",
    "World",
]
