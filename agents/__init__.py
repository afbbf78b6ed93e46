"""Mesa: the user agents and the model."""

from .audience import Impression
from .model import AdNetworkModel
from .user import User

__all__ = ["AdNetworkModel", "Impression", "User"]
