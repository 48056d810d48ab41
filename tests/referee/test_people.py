"""People's clocks, leaving and takeovers. A new hand adds four seconds to its first turn."""

import pytest

from arena.referee.ports import PersonSeat
from arena.referee.records import record_of
from arena.referee.verify import verify
from tests.referee.scenes import Scene, always_late, bot_seat, first_legal


def person_leads(person, *others, variant="tute-2p-3"):
    """A scene whose first turn is seat 0's."""
    seats = [person, *(others or [bot_seat()])]
    scenes = (Scene(variant, seats, bytes([seed]) * 32) for seed in range(99))
    return next(scene for scene in scenes if scene.rebuilt().state.to_act == 0)


class Outage(Exception):
    pass


def fail():
    raise Outage


async def test_a_person_leaves_two_minutes_after_the_first_of_three_defaults():
    scene = person_leads(PersonSeat(25))
    outcome = await scene.run()
    assert scene.seconds_of(fault="late") == [29, 54, 79, 104, 129]
    assert scene.seconds_of(kind="absent") == [149]
    assert (outcome.ended, outcome.left, outcome.winner) == ("left", 0, 1)
    assert scene.seats[1].bot.urgent == {True}
    verify(record_of(scene.match))


async def test_two_minutes_are_not_enough_without_a_third_default():
    scene = person_leads(PersonSeat(300))
    await scene.run()
    assert scene.seconds_of(fault="late") == [304, 604, 904]
    assert scene.seconds_of(kind="absent") == [904]


async def test_a_move_starts_the_count_and_the_two_minutes_again():
    scene = person_leads(PersonSeat(25))
    scene.at(148, scene.move)
    await scene.run()
    assert scene.seconds_of(fault="late")[4:7] == [129, 173, 198]
    assert scene.seconds_of(kind="absent") == [293]


async def test_an_outage_gives_a_fresh_clock_and_a_fresh_two_minutes():
    scene = person_leads(PersonSeat(25))
    scene.at(100, fail)
    with pytest.raises(Outage):
        await scene.run()
    await scene.sleep(900)
    await scene.run()
    assert scene.seconds_of(fault="late")[:4] == [29, 54, 79, 1025]
    assert scene.seconds_of(kind="absent") == [1120]


@pytest.mark.parametrize(("loser", "at"), [("action", 29), ("absent", 149)])
async def test_a_move_stored_first_beats_its_timeout(loser, at):
    def race(entry):
        if entry.kind == loser:
            scene.before_append = lambda entry: None
            scene.move()

    scene = person_leads(PersonSeat(25))
    scene.before_append = race
    await scene.run()
    assert at in scene.seconds_of() and at not in scene.seconds_of(fault="late")
    assert scene.seconds_of(kind="absent") == [at + 25 + 120]
    assert scene.match.entries == scene.entries


@pytest.mark.parametrize(
    ("variant", "bots", "winner", "places"),
    [("truco-2p-15", 1, 1, (2, 1)), ("tute-3p-3", 2, None, (3, 1, 1)), ("tute-4p-3", 3, 1, (2, 1))],
)
async def test_resigning_loses_the_match_at_once(variant, bots, winner, places):
    scene = person_leads(PersonSeat(25), *[bot_seat()] * bots, variant=variant)
    scene.at(3, lambda: scene.write("resigned", 0))
    outcome = await scene.run()
    assert (outcome.left, outcome.left_by, scene.elapsed_ms) == (0, "resigned", 3000)
    assert (outcome.winner, outcome.places) == (winner, places)
    assert scene.seats[1].bot.notices[-1].left == 0


async def test_a_resignation_while_a_bot_thinks_drops_its_answer():
    def resign_then_fail(turn):
        scene.write("resigned", 1)
        return always_late(turn)

    scene = person_leads(bot_seat(resign_then_fail), PersonSeat(25))
    assert (await scene.run()).winner == 0
    assert (len(scene.entries), len(scene.seats[0].bot.notices)) == (1, 1)


async def test_a_cancelled_match_has_no_winner_and_no_places():
    scene = person_leads(PersonSeat(25))
    scene.at(40, lambda: scene.write("cancelled", 0))
    outcome = await scene.run()
    assert (outcome.ended, outcome.winner, outcome.places) == ("cancelled", None, ())


async def test_the_computer_takes_a_friendly_seat_over_until_its_person_returns():
    def stand_in(turn):
        if len(computer.bot.turns) == 3:
            scene.write("return", 0)
        return first_legal(turn)

    computer = bot_seat(stand_in)
    scene = person_leads(PersonSeat(25, computer))
    scene.at(150, scene.move)
    assert (await scene.run()).ended == "played"
    assert scene.seconds_of(kind="takeover") == [149, 295]
    back = next(entry for entry in scene.entries if entry.kind == "return")
    assert scene.entries[back.number].at_ms == back.at_ms + 1000
    record = record_of(scene.match)
    assert [(t.seat, t.returned) for t in record.takeovers] == [(0, False), (0, True), (0, False)]
    verify(record)


async def test_a_failing_stand_in_does_not_lose_the_match_for_its_person():
    scene = person_leads(PersonSeat(25, bot_seat(always_late)))
    assert (await scene.run()).ended == "played"
    assert scene.seconds_of(kind="takeover") == [149]
    verify(record_of(scene.match))


async def test_coming_back_without_moving_resets_no_clock():
    scene = person_leads(PersonSeat(25))
    scene.at(140, lambda: scene.write("return", 0))
    await scene.run()
    assert scene.seconds_of(kind="absent") == [149]


async def test_an_untimed_table_is_parked_and_goes_on_after_a_move():
    scene = person_leads(PersonSeat(None))
    assert await scene.run() is None
    assert (scene.entries, scene.elapsed_ms) == ([], 60_000)
    await scene.sleep(86_400)
    scene.move()
    assert await scene.run() is None
    assert len(scene.entries) >= 2 and scene.match.state.to_act == 0
    assert not scene.seconds_of(fault="late")


async def test_a_table_is_not_parked_while_somebodys_two_minutes_run():
    def move_until_three_defaults(turn):
        if len(scene.seconds_of(fault="late")) == 3:
            raise Outage
        return first_legal(turn)

    scene = person_leads(PersonSeat(5), bot_seat(move_until_three_defaults))
    with pytest.raises(Outage):
        await scene.run()
    scene.seats[1] = PersonSeat(None)
    assert (await scene.run()).left == 0
