"""Tute by simulation: play every action out in the same guessed deals, and solve the endings."""

from itertools import pairwise
from time import monotonic

import numpy as np

from arena.games import TuteView
from arena.sdk import Advice, Option, Turn
from arena_bots.tute import foresight, instinct, normal, worlds
from arena_bots.tute.endings import OutOfWork, Solver
from arena_bots.tute.instinct import Instinct
from arena_bots.tute.masks import CANTE_WORTH, WORTH, cards_in, numbering, suit_number
from arena_bots.tute.tables import Tables
from arena_bots.tute.tracking import Tracked, track
from arena_bots.tute.worlds import Worlds

_WORLDS = 256
_LOOKS = (0, 0.2, 0.5, 1)
"""The share of the worlds that has been used after each look. Every action gets the first."""
_SHORTLIST = 4
_TRUST_IN_INSTINCT = {2: 0.001, 3: 0.0025, 4: 0.0025}
"""The chance of winning that a card must gain to make up for a unit of the policy's dislike."""
_WORTH_A_LOOK = 0.001
"""An action is looked at again only if, at best, it may yet gain this much on the favourite."""
_NEVER_SURE = 0.001
"""Only a solved ending or a tute is given a chance of 0 or 1."""
_POSITIONS = 12_000
"""The solver's allowance for a move."""
_FULL_EFFORT_MS, _LEAST_EFFORT_MS = 600, 60

ByAction = dict[str, float]


def advise(turn: Turn) -> Advice:
    view, actions = turn.view, turn.legal_actions
    assert isinstance(view, TuteView)
    if len(actions) == 1 or turn.time_left_ms < _LEAST_EFFORT_MS:
        return _advice(actions, normal.decide(turn), {})
    # The work depends only on the turn. The deadline is for a machine too busy to do it in time.
    deadline = monotonic() + turn.time_left_ms / 2000
    effort = min(turn.time_left_ms / _FULL_EFFORT_MS, 1)
    known, taught = track(view), instinct.instinct_for(view.players)
    rng = np.random.default_rng(turn.rng.getrandbits(64))
    alike, word = _stand_ins(view, known), normal.best_word(view)
    distinct = [action for action in actions if alike[action] == action]

    if view.players == 2 and view.arrastre and (solved := _solve(view, known, effort)):
        best = [action for action in distinct if solved[action] == max(solved.values())]
        if word in best or len(best) == 1 or monotonic() > deadline:
            return _advice(actions, word if word and word in best else best[0], solved)
        tables = worlds.guess(view, known, taught, 1, rng).tables
        liking = _liking(view, alike, tables, taught)
        if solved[best[0]]:
            return _advice(actions, max(best, key=liking.__getitem__), solved)
        # The hand is lost to perfect play, so lay the trap that a rival is likeliest to fall into.
        hopes = foresight.simulate(view, best, tables, taught)[:, 0]
        hopes += [liking[action] / 100 for action in best]
        return _advice(actions, best[int(hopes.argmax())], solved)

    # With nothing to choose, the values are only for the coach, and a few worlds will do.
    settled = word is not None or len(distinct) == 1
    size = int(_WORLDS * effort * (_LOOKS[1] if settled else 1))
    guessed = worlds.guess(view, known, taught, size, rng)
    ends = [0, size] if settled else [int(share * _WORLDS * effort) for share in _LOOKS]
    liking = _liking(view, alike, guessed.tables, taught)
    chances, favourite = _estimate(view, liking, guessed, taught, ends, deadline)
    values = {action: chances[alike[action]] for action in actions}
    return _advice(actions, word or favourite, values | {"tute": 1.0})


def _advice(actions: tuple[str, ...], choice: str, values: ByAction) -> Advice:
    return Advice(choice, tuple(Option(action, value=values.get(action)) for action in actions))


def _stand_ins(view: TuteView, known: Tracked) -> dict[str, str]:
    """Worthless cards with nothing left between them play alike, so the lowest stands for all."""
    number, alike = numbering(view.trump), {action: action for action in view.legal_actions}
    if view.arrastre:
        live = known.hidden | sum(known.held) | sum(1 << card for card in known.trick)
        names = {number[action]: action for action in alike if action in number}
        for below, card in pairwise(cards_in(live)):
            neighbours = below // 10 == card // 10 and not WORTH[card]
            if neighbours and below in names and card in names:
                alike[names[card]] = alike[names[below]]
    return alike


def _liking(view: TuteView, alike: dict[str, str], tables: Tables, taught: Instinct) -> ByAction:
    """What the policy thinks of each stand-in, as a small handicap to its chance of winning."""
    scores = instinct.preferences(taught.policy, tables.pick(np.arange(1)))[:, 0]
    handicaps = _TRUST_IN_INSTINCT[view.players] * (scores - scores.max())
    liking, number = dict.fromkeys(alike.values(), -np.inf), numbering(view.trump)
    for action, stand_in in alike.items():
        own = float(handicaps[number[action]]) if action in number else 0.0
        liking[stand_in] = max(liking[stand_in], own)
    return liking


def _estimate(
    view: TuteView,
    candidates: ByAction,
    guessed: Worlds,
    taught: Instinct,
    ends: list[int],
    deadline: float,
) -> tuple[ByAction, str]:
    """Every action's chance of winning the hand, and the best. Close ones get more worlds."""
    actions, liking, size = list(candidates), list(candidates.values()), guessed.tables.size
    results, values = np.zeros((len(actions), size)), np.zeros(len(actions))
    running = np.arange(len(actions))
    for start, end in pairwise(ends):
        tables, weights = (
            guessed.tables.pick(np.arange(start, min(end, size))),
            guessed.weights[:end],
        )
        names = [actions[at] for at in running]
        results[running, start:end] = foresight.simulate(view, names, tables, taught)
        seen, weights = results[running, :end], weights / weights.sum()
        # Those left behind keep their distance from the rest, which shared worlds measure well.
        values += (seen @ weights - values[running]).mean()
        values[running] = seen @ weights
        merits = (values + liking)[running]
        best = int(merits.argmax())
        favourite, gaps = actions[running[best]], seen - seen[best]
        unseen = guessed.weights[end:].sum() / guessed.weights.sum()
        errors = np.sqrt(unseen * (gaps - (gaps @ weights)[:, None]) ** 2 @ weights**2)
        hopes = merits - merits[best] + 2 * errors
        hopes[best] = 1
        shortlist = np.argsort(-hopes, kind="stable")[:_SHORTLIST]
        running = running[shortlist[hopes[shortlist] > _WORTH_A_LOOK]]
        if len(running) == 1 or end >= size or monotonic() > deadline:
            break
    chances = values.clip(_NEVER_SURE, 1 - _NEVER_SURE).tolist()
    return dict(zip(actions, chances, strict=True)), favourite


def _solve(view: TuteView, known: Tracked, effort: float) -> ByAction:
    """Whether each action wins by force, with every card on view. Empty if it is too much work."""
    number, seat = numbering(view.trump), known.seat
    solver, hands = Solver(seat, int(_POSITIONS * effort)), list(known.held)
    hands[1 - seat] |= known.hidden | sum(1 << card for card in known.trick)
    values = {}
    for action in view.legal_actions:
        points, sung, trick = list(view.points), known.sung, known.trick
        if action in number:
            trick = [*trick, number[action]]
        elif action != "tute":
            sung = [*sung, suit_number(action[-1], view.trump)]
            points[seat] += CANTE_WORTH[sung[-1]]
        try:
            wins = action == "tute" or solver.wins(hands, points, sung, view.leader, trick)
        except OutOfWork:
            return {}
        values[action] = float(wins)
    return values
