"""Mesa: the user agents and the model."""

from ..environments.native import compiled
from .log import Impression
from .model import AdNetworkModel
from .user import User

__all__ = ["AdNetworkModel", "Impression", "User", "compiled"]
