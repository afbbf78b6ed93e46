"""The world: networks, click rates, feedback among ads, the epoch scheduler and regret."""

from .engine.simulation import Simulation
from .engine.state import State
from .episode import Episode
from .feedback import Feedback
from .history import Counts, History
from .network import Network
from .setting import Setting
from .support.errors import InputError, MeasureError, PolicyError
from .world import CASCADE, DIRECT, SIDE, World

__all__ = [
    "CASCADE",
    "DIRECT",
    "SIDE",
    "Counts",
    "Episode",
    "Feedback",
    "History",
    "InputError",
    "MeasureError",
    "Network",
    "PolicyError",
    "Setting",
    "Simulation",
    "State",
    "World",
]
