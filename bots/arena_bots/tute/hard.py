"""Tute by simulation: play every action out in the same guessed deals, and solve the endings."""

from itertools import pairwise
from time import monotonic

import numpy as np

from arena.games import SUITS, TuteView
from arena.sdk import Advice, Option, Turn
from arena_bots.tute import instinct, normal, worlds
from arena_bots.tute.endings import OutOfWork, Solver
from arena_bots.tute.instinct import Instinct
from arena_bots.tute.masks import CANTE_WORTH, WORTH, cards_in, numbering, suit_number
from arena_bots.tute.network import softmax
from arena_bots.tute.tables import Array, Tables
from arena_bots.tute.tracking import Tracked, track

_WORLDS = 224
_HORIZON = {2: 2, 3: 4, 4: 4}
"""After this many tricks the judge's estimate stands for the rest of the hand."""
_SHORTLIST = 3
"""So many cards go on from the first quarter of the worlds to the rest."""
_TRUST_IN_INSTINCT = 0.003
"""The chance of winning that a card must gain to make up for a unit of the policy's dislike."""
_POSITIONS = 20_000
"""The solver's allowance for a move."""
_SOLVED_TRICKS, _SOLVED_WORLDS = 3, 24
"""With hidden hands, the last tricks are also solved in some of the worlds."""
_FULL_EFFORT_MS, _LEAST_EFFORT_MS = 600, 60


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
    solver = Solver(
        view.players,
        known.seat % len(view.points),
        relaxed=known.relaxed,
        positions=int(_POSITIONS * effort),
    )
    all_on_view = view.players == 2 and view.arrastre
    alike = _stand_ins(view, known)
    distinct = [action for action in actions if alike[action] == action]
    # With nothing to choose or nothing to guess, a few worlds will do.
    size = 32 if all_on_view or len(distinct) == 1 else int(_WORLDS * effort)
    tables = worlds.guess(view, known, taught, size, rng)
    word = normal.best_word(view)

    if all_on_view and (solved := _solve(view, known, tables, 1, solver)):
        best = [action for action in actions if solved[action] == max(solved.values())]
        if word in best or len(best) == 1 or monotonic() > deadline:
            return _advice(actions, word if word and word in best else best[0], solved)
        if solved[best[0]]:
            liking = _liking(view, tables, taught)
            return _advice(actions, max(best, key=liking.__getitem__), solved)
        # The hand is lost to perfect play, so give the rival the most ways to go wrong.
        hopes = _simulate(view, best, tables, taught, rng).mean(1)
        return _advice(actions, best[int(hopes.argmax())], solved)

    liking = _liking(view, tables, taught)
    for action, stand_in in alike.items():
        liking[stand_in] = max(liking[stand_in], liking[action])
    values, shortlist = _estimate(view, distinct, tables, taught, liking, deadline)
    values = {action: values[alike[action]] for action in actions}
    if view.players > 2 and tables.tricks_left <= _SOLVED_TRICKS and monotonic() < deadline:
        solved = _solve(view, known, tables, min(_SOLVED_WORLDS, size), solver)
        values |= {action: (2 * values[action] + value) / 3 for action, value in solved.items()}
    choice = word or max(shortlist, key=lambda action: values[action] + liking[action])
    return _advice(actions, choice, values)


def _advice(actions: tuple[str, ...], choice: str, values: dict[str, float]) -> Advice:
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


def _liking(view: TuteView, tables: Tables, taught: Instinct) -> dict[str, float]:
    """What the policy thinks of each action, as a small handicap to its chance of winning."""
    scores = instinct.preferences(taught.policy, tables.pick(np.arange(1)))[:, 0]
    handicaps, number = _TRUST_IN_INSTINCT * (scores - scores.max()), numbering(view.trump)
    return {a: float(handicaps[number[a]]) if a in number else 0.0 for a in view.legal_actions}


def _estimate(
    view: TuteView,
    actions: list[str],
    tables: Tables,
    taught: Instinct,
    liking: dict[str, float],
    deadline: float,
) -> tuple[dict[str, float], list[str]]:
    """Every action's chance of winning the hand, and the actions that were looked at closely."""
    few = tables.size // 4
    if len(actions) <= _SHORTLIST:
        means = _simulate(view, actions, tables, taught).mean(1)
        return dict(zip(actions, means.tolist(), strict=True)), actions
    values = _simulate(view, actions, tables.pick(np.arange(few)), taught).mean(1)
    # A first look is noisier, so the policy has more say in it.
    best = np.argsort(-values - [2 * liking[a] for a in actions], kind="stable")[:_SHORTLIST]
    shortlist = [actions[at] for at in best]
    if monotonic() < deadline and not normal.best_word(view):
        rest = _simulate(view, shortlist, tables.pick(np.arange(few, tables.size)), taught)
        closer = (values[best] * few + rest.sum(1)) / tables.size
        # The others keep their distance from the shortlist, which the shared worlds measure well.
        values += (closer - values[best]).mean()
        values[best] = closer
    return dict(zip(actions, values.clip(0, 1).tolist(), strict=True)), shortlist


def _simulate(
    view: TuteView,
    actions: list[str],
    guessed: Tables,
    taught: Instinct,
    slips: np.random.Generator | None = None,
) -> Array:
    """Our share of the hand, by action and world. With `slips`, the other seats play loosely."""
    number, size = numbering(view.trump), guessed.size
    tables = guessed.pick(np.tile(np.arange(size), len(actions)))
    taken = np.repeat(actions, size)
    cards = np.repeat([number.get(action, -1) for action in actions], size)
    if cards.min() < 0:
        _say(view, tables, taken)
        cards = np.where(cards < 0, instinct.preferences(taught.policy, tables).argmax(0), cards)
    stop = tables.tricks_left - _HORIZON[view.players]
    if stop <= 1 or slips:
        stop = 0
    while True:
        tables.play(cards)
        if not tables.position:
            tables.declare()
            if tables.tricks_left == stop:
                break
        if tables.tricks_left == 1:
            cards = _only_card(tables.legal())
            continue
        scores = instinct.preferences(taught.policy, tables)
        if slips:
            theirs = (tables.leader + tables.position) % tables.players != view.seat
            scores += 2 * slips.gumbel(size=scores.shape) * theirs
        cards = scores.argmax(0)
    if stop:
        shares = instinct.judged(taught.judge.run(instinct.judge_inputs(tables)).output, tables)
    else:
        shares = softmax(tables.standing() * 64)
    ours: Array = shares[tables.rows_of(view.seat), np.arange(tables.size)]
    return ours.reshape(len(actions), size).astype(float)


def _only_card(hand: Array) -> Array:
    card: Array = 10 * hand.argmax(0) + np.bitwise_count(hand.max(0) - 1)
    return card


def _say(view: TuteView, tables: Tables, actions: Array) -> None:
    """Say each table's word, and after it any other that is still allowed."""
    speaks = ~np.isin(actions, list(numbering(view.trump)))
    tables.declare_tute(actions == "tute")
    suits = sorted(SUITS, key=lambda suit: suit_number(suit, view.trump))
    tables.sing(np.array([actions == f"cante-{suit}" for suit in suits]))
    if "cambio" in view.legal_actions:
        tables.swap(speaks)
        if not view.actions[-1].startswith("cante"):
            tables.declare(actions == "cambio")


def _solve(
    view: TuteView, known: Tracked, tables: Tables, size: int, solver: Solver
) -> dict[str, float]:
    """In what share of the first worlds each action wins by force. Empty if it is too much work."""
    number, side = numbering(view.trump), known.seat % len(view.points)
    rows = (tables.hands[..., :size].astype(np.int64) << np.arange(0, 40, 10)[:, None]).sum(1)
    for row, card in enumerate(known.trick):
        rows[row] |= 1 << card
    deals = np.roll(rows, view.leader, 0).T.tolist()
    values = {}
    for action in view.legal_actions:
        points, sung, trick = list(view.points), known.sung, known.trick
        if action in number:
            trick = [*trick, number[action]]
        elif action != "tute":
            sung = [*sung, suit_number(action[-1], view.trump)]
            points[side] += CANTE_WORTH[sung[-1]]
        try:
            wins = sum(
                action == "tute"
                or solver.wins(hands, points, sung, view.trick_winners, view.leader, trick)
                for hands in deals
            )
        except OutOfWork:
            return {}
        values[action] = wins / size
    return values
