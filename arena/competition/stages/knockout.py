"""A knock-out as far as it has gone: its bracket, its next round and its places."""

from collections.abc import Mapping
from math import inf

from msgspec.structs import replace

from arena.competition.stages.bracket_shape import shape
from arena.competition.stages.lots import by_lot
from arena.competition.stages.state import Pairing, Result, Seed, Slot, Source, StageState
from arena.competition.terms import Terms

_NOBODY = ""
"""A side that will stay empty. One that is not known yet is None."""


def bracket(state: StageState) -> list[Slot]:
    """Every slot, drawn or not, in order of round. What has been drawn is taken as it is."""
    results = {(each.pairing.round, each.pairing.slot): each for each in state.results}
    staying = set(state.staying)
    seed_of = {seed.id: number for number, seed in enumerate(state.field)}
    known: dict[Source, str | None] = {Source("nobody"): _NOBODY}
    known |= {Source("seed", number): seed.id for number, seed in enumerate(state.field, 1)}
    slots: list[Slot] = []
    for slot in shape(state.terms, state.number, [seed.from_group for seed in state.field]):
        result = results.get((slot.round, slot.slot))
        is_second = slot.bracket == "final" and bool(slots) and slots[-1].bracket == "final"
        if is_second and not result and not _may_need_second(slots[-1], staying):
            break
        one, other = (known[source] for source in slot.sources)
        if result and not {one, other}.issuperset(result.pairing.entrants):
            one, other = (*result.pairing.entrants, _NOBODY)[:2]
        winner: str | None
        if result:
            is_bye = result.pairing.is_bye
            winner = None if result.is_open else winner_of(result, seed_of)
        else:
            present = [side for side in (one, other) if side is None or side in staying]
            is_bye = len(present) < 2
            winner = None if not is_bye else present[0] if present else _NOBODY
        loser = None if winner is None else (other if winner == one else one) if winner else _NOBODY
        if _NOBODY in (one, other):
            loser = _NOBODY
        known[Source("winner", round=slot.round, slot=slot.slot)] = winner
        known[Source("loser", round=slot.round, slot=slot.slot)] = loser
        slots.append(
            replace(
                slot,
                entrants=(one or None, other or None),
                winner=winner or None,
                is_bye=is_bye,
                if_needed=is_second and not result and slots[-1].winner is None,
            )
        )
    return slots


def empty_bracket(terms: Terms, number: int, entrants: int) -> list[Slot]:
    """Of a stage that has not begun. Keeping group rivals apart may yet move the lower seeds."""
    field = tuple(Seed(str(seed), "") for seed in range(entrants))
    slots = bracket(StageState(terms, number, field))
    return [replace(slot, entrants=(None, None), winner=None) for slot in slots]


def winner_of(result: Result, seed_of: Mapping[str, int]) -> str:
    """Of a fixture that needs one. If it ended level, as when nobody came, the better seed."""
    entrants, wins = result.pairing.entrants, result.wins
    level = [entrant for entrant, won in zip(entrants, wins, strict=True) if won == max(wins)]
    return min(level, key=seed_of.__getitem__)


def next_round(state: StageState) -> list[Pairing]:
    """Whoever has withdrawn is left out, which gives its rival a bye.

    Empty at the end, and while an earlier round is open. A slot that a ruling has struck from
    the draw is drawn again, alone.
    """
    staying = set(state.staying)
    drawn = {(result.pairing.round, result.pairing.slot) for result in state.results}
    last = min((each.pairing.round for each in state.results if each.is_open), default=inf)
    pairings: list[Pairing] = []
    for slot in bracket(state):
        if slot.round > last:
            break
        entrants = tuple(side for side in slot.entrants if side and side in staying)
        if entrants and (slot.round, slot.slot) not in drawn:
            last = slot.round
            matches, to_win = (0, None) if slot.is_bye else (slot.matches, slot.matches // 2 + 1)
            pairings.append(
                Pairing(slot.round, slot.slot, entrants, matches, to_win, bracket=slot.bracket)
            )
    return pairings


def places(state: StageState) -> list[list[str]]:
    """Best first: those still in, and then those who went out together, by how late."""
    slots, staying = bracket(state), set(state.staying)
    decided = {(r.pairing.round, r.pairing.slot) for r in state.results if not r.is_open}
    reached = {seed.id: (0, 0) for seed in state.field}
    still_in = set(staying)
    for slot in slots:
        is_decided = (slot.round, slot.slot) in decided
        for entrant in filter(None, slot.entrants):
            has_won = entrant == slot.winner
            # The final and the match for third place share a round.
            reached[entrant] = (slot.round, 2 * (slot.bracket != "third-place") + has_won)
            is_out = slot.bracket == "third-place" or (is_decided and not has_won)
            (still_in.add if entrant in staying and not is_out else still_in.discard)(entrant)
    final = next((slot for slot in reversed(slots) if slot.bracket == "final"), None)
    if final and final.winner:
        # It keeps the title though it withdraws while third place is being played.
        still_in.add(final.winner)
    tiers: dict[tuple[int, int], list[str]] = {}
    for entrant, how_far in reached.items():
        if entrant not in still_in:
            tiers.setdefault(how_far, []).append(entrant)
    out = [tiers[how_far] for how_far in sorted(tiers, reverse=True)]
    first = [entrant for entrant in reached if entrant in still_in]
    if not first and state.is_last and (tier := next((t for t in out if staying & set(t)), None)):
        # Both finalists have withdrawn.
        first = by_lot(state.draw_seed or "", state.number, staying & set(tier))[:1]
        tier.remove(first[0])
    return [first, *filter(None, out)]


def _may_need_second(final: Slot, staying: set[str]) -> bool:
    """Until the unbeaten finalist has won, or has withdrawn."""
    unbeaten = final.entrants[0]
    return not final.is_bye and (not unbeaten or (unbeaten in staying and unbeaten != final.winner))
