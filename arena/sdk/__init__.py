"""The bot author's kit. A bot is one function from a turn to an action.

    from arena.sdk import Turn

    def decide(turn: Turn) -> str:
        return turn.rng.choice(turn.legal_actions)

Wrap the function in a `Bot` to give it a name, a version or limits. The rules engine and the
facts about cards are in `arena.games`.
"""

from arena.games import BriscaView, TrucoView, TuteView, View, sample_state
from arena.protocol.messages import Fault, HandEnd, MatchEnd, Notice, Turn
from arena.sdk.advice import Advice, Option
from arena.sdk.bot import Bot, Choice
from arena.sdk.standalone import serve

__all__ = [
    "Advice",
    "Bot",
    "BriscaView",
    "Choice",
    "Fault",
    "HandEnd",
    "MatchEnd",
    "Notice",
    "Option",
    "TrucoView",
    "Turn",
    "TuteView",
    "View",
    "sample_state",
    "serve",
]
