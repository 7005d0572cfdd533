"""Ficici and Pollack's linear pursuer-evader game, played by recurrent networks. See `docs/linear-game.md`."""

from coevolution.games.linear.dynamics import Transfer
from coevolution.games.linear.engines import Matches, play_match
from coevolution.games.linear.fixed import DE_BRUIJN, Counting, Pattern
from coevolution.games.linear.game import Linear
from coevolution.games.linear.gnarl import Gnarl, Networks
from coevolution.games.linear.networks import Link, Network, load

__all__ = [
    "DE_BRUIJN",
    "Counting",
    "Gnarl",
    "Linear",
    "Link",
    "Matches",
    "Network",
    "Networks",
    "Pattern",
    "Transfer",
    "load",
    "play_match",
]
