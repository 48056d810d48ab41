"""The rules of every format, for every field from 2 to 70, with withdrawals and no-shows."""

from collections import Counter
from itertools import combinations
from random import Random

import pytest
from msgspec.structs import replace

from arena.competition.stages.knockout import bracket
from arena.competition.stages.progress import next_step, tables
from arena.competition.stages.sizes import check_field, most_swiss_rounds, sizes
from arena.competition.stages.state import Seed
from tests.competition.stages.playing import (
    by_chance,
    first_stage,
    league,
    play_league,
    play_stage,
    withdrawn,
)

FIELDS = range(2, 71)


def leaving(chance, rate=0.3, late=0.0):
    def between(state):
        while state.staying and chance.random() < rate:
            annuls = state.stage.format == "round-robin" and chance.random() < 0.5
            who = chance.choice(state.staying)
            state = withdrawn(state, who, status="annulled" if annuls else "withdrawn")
        if chance.random() < late:
            newcomer = str(len(state.field) + 1)
            state = replace(state, field=(*state.field, Seed(newcomer, newcomer)))
        return state

    return between


def check_draw(state, draw):
    places = Counter((p.round, entrant) for p in draw.pairings for entrant in p.entrants)
    assert set(places.values()) == {1}
    assert {entrant for _, entrant in places} <= set(state.staying)
    slots = [(p.round, p.slot) for p in (*draw.pairings, *(r.pairing for r in state.results))]
    assert len(set(slots)) == len(slots)


def check_swiss(state, draw):
    check_draw(state, draw)
    assert sorted(e for p in draw.pairings for e in p.entrants) == sorted(state.staying)
    pairings = [*draw.pairings, *(result.pairing for result in state.results)]
    meetings = Counter(pair for p in pairings for pair in combinations(sorted(p.entrants), 2))
    assert set(meetings.values()) == {1}
    assert set(Counter(p.entrants for p in pairings if p.is_bye).values()) <= {1}
    assert sum(p.is_bye for p in draw.pairings) == len(state.staying) % state.terms.sides


@pytest.mark.slow
@pytest.mark.parametrize(("variant", "sides"), [("truco-2p-15", 2), ("tute-3p-3", 3)])
def test_the_most_swiss_rounds_allowed_can_always_be_paired(variant, sides):
    for count in range(sides, 71):
        rounds = most_swiss_rounds(count, sides)
        terms = league({"format": "swiss", "rounds": rounds}, variant=variant)
        check_field(terms, count)
        state, _ = play_stage(
            first_stage(terms, count), by_chance(Random(count)), watch=check_swiss
        )
        assert state.results[-1].pairing.round == rounds
        assert sum(not r.pairing.is_bye for r in state.results) == sizes(terms, count)[0].fixtures


@pytest.mark.parametrize(("variant", "sides"), [("truco-4p-15", 2), ("tute-3p-3", 3)])
@pytest.mark.slow
def test_swiss_keeps_its_rules_through_withdrawals_and_late_entries(variant, sides):
    for count in range(sides, 71):
        chance = Random(count)
        rounds = min(most_swiss_rounds(count, sides), 6)
        terms = league({"format": "swiss", "rounds": rounds}, variant=variant)
        how = by_chance(chance, 0.05), leaving(chance, 0.5, late=0.3), check_swiss
        state, over = play_stage(first_stage(terms, count), *how)
        assert len(over.ranking) == len(state.field)
        if len(state.staying) > sides * 2 * rounds:
            assert state.results[-1].pairing.round == rounds


@pytest.mark.parametrize(("format", "lives"), [("knockout", 1), ("double-knockout", 2)])
def test_a_knock_out_puts_out_everybody_but_the_champion(format, lives):
    for count in FIELDS:
        terms = league({"format": format, "best_of": 3})
        state, over = play_stage(
            first_stage(terms, count), by_chance(Random(count)), watch=check_draw
        )
        fixtures = [result for result in state.results if not result.pairing.is_bye]
        losses = Counter(r.pairing.entrants[r.wins.index(min(r.wins))] for r in fixtures)
        champion, *others = (placing.id for placing in over.ranking)
        assert losses[champion] < lives
        assert [losses[each] for each in others] == [lives] * (count - 1)
        byes = [
            r.pairing.entrants[0]
            for r in state.results
            if r.pairing.is_bye and r.pairing.round == 1
        ]
        assert sorted(map(int, byes)) == list(range(1, 2 ** (count - 1).bit_length() - count + 1))
        size, unneeded = sizes(terms, count)[0], lives == 2 and not losses[champion]
        assert (size.fixtures, size.rounds) == (
            len(fixtures) + unneeded,
            fixtures[-1].pairing.round + unneeded,
        )
        assert len([slot for slot in bracket(state) if not slot.is_bye]) == len(fixtures)


def some_stages(chance, count, sides):
    advance = chance.randint(sides, count)
    most_groups = count // sides
    first = chance.choice(
        [
            {"format": "round-robin", "groups": chance.randint(-(-most_groups // 4), most_groups)},
            {"format": "swiss", "rounds": min(most_swiss_rounds(count, sides), 3)},
        ]
    )
    lasts = [
        {"format": "swiss", "rounds": 1},
        {"format": "round-robin", "groups": -(-advance // 8)},
    ]
    if sides == 2:
        lasts += [{"format": "knockout", "third_place": True}, {"format": "double-knockout"}]
    last = chance.choice(lasts)
    if sides == 2 and chance.random() < 0.2:
        return [{"format": "knockout", "advance": 1 << (count.bit_length() - 1)}, lasts[2]]
    return [{**first, "advance": advance}, last]


@pytest.mark.parametrize(
    ("variant", "sides", "last_resort"),
    [("truco-2p-15", 2, "draw"), ("truco-4p-15", 2, "play-off"), ("tute-3p-3", 3, "draw")],
)
@pytest.mark.parametrize("rate", [0, 0.3, 0.7])
@pytest.mark.slow
def test_every_league_ends_with_one_champion_and_nobody_withdrawn_goes_on(
    variant, sides, last_resort, rate
):
    for count in range(sides, 71):
        chance = Random(f"{count} {rate}")
        terms = league(*some_stages(chance, count, sides), variant=variant, last_resort=last_resort)
        check_field(terms, count)
        how = by_chance(chance, 0.1), leaving(chance, rate), check_draw
        (first, last), ranking = play_league(terms, count, *how)

        through = {seed.id for seed in last.field}
        assert through <= set(first.staying)
        if not first.stage.is_knockout:
            assert len(through) == min(first.stage.advance, len(first.staying))
            check_cut(first, through)
        assert sorted(int(placing.id) for placing in ranking) == list(range(1, count + 1))
        assert {placing.id for placing in ranking[: len(through)]} == through
        ranks = [placing.rank for placing in ranking]
        assert ranks == [ranks.index(rank) + ranks[0] for rank in ranks] == sorted(ranks)
        finals = [slot for slot in bracket(last) if last.stage.is_knockout][-2:]
        assert ranks[0] == 1 or (ranks[0] == 2 and not last.staying)
        if ranks[0] == 1:
            assert ranks.count(1) == 1
            assert ranking[0].id in {*last.staying, *(slot.winner for slot in finals)}
        assert next_step(last) == next_step(replace(last, is_over=False))


def check_cut(state, through):
    """No group sends on two more than one that has some left, and no rank lies across the cut."""
    counts = []
    for table in tables(state):
        staying = [row for row in table.rows if row.id in state.staying]
        inside = [row.rank for row in staying if row.id in through]
        outside = [row.rank for row in staying if row.id not in through]
        assert table.goes_on == through & {row.id for row in staying}
        assert max(inside, default=0) < min(outside, default=99)
        counts.append((len(inside), bool(outside)))
    assert all(max(counts)[0] <= count + 1 for count, has_more in counts if has_more)


def test_group_rivals_are_kept_apart_in_the_first_round():
    for count in range(4, 71):
        chance = Random(count)
        groups = chance.randint(-(-count // 8) + 1, count // 2)
        stages = {"format": "round-robin", "groups": groups, "advance": chance.randint(2, count)}
        terms = league(stages, {"format": "knockout"})
        (_, last), _ = play_league(terms, count, by_chance(chance), leaving(chance))
        group_of = {seed.id: seed.from_group for seed in last.field}
        first = [r.pairing for r in last.results if r.pairing.round == 1 and not r.pairing.is_bye]
        ties = [[group_of[entrant] for entrant in pairing.entrants] for pairing in first]
        biggest = max(Counter(group for tie in ties for group in tie).values(), default=0)
        assert sum(one == other for one, other in ties) == max(biggest - len(ties), 0)
