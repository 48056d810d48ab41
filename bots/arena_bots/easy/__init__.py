"""`easy`: a beginner's first opponent. It plays by rules of thumb, and never bluffs."""

from arena.games import VARIANTS
from arena.sdk import Bot, BriscaView, TrucoView, Turn, TuteView
from arena_bots.easy import brisca, truco, tute


def decide(turn: Turn) -> str:
    view = turn.view
    if isinstance(view, TrucoView):
        return truco.choose(view)
    if isinstance(view, BriscaView):
        return brisca.choose(view)
    assert isinstance(view, TuteView)
    return tute.choose(view)


bot = Bot(decide, name="easy", version="1", variants=tuple(VARIANTS), max_batch=64, instant=True)
