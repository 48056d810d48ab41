from arena.games import get_variant
from arena.referee.match import Entry, Match, Player
from arena.referee.timekeeping import deadline_ms


def test_the_allowance_at_a_new_hand_is_for_whoever_acts_within_it():
    players = [Player(id=name, name=name, kind="person") for name in "ab"]
    match = Match("m", get_variant("truco-2p-15"), bytes(32), players)

    def act(action, at_ms):
        match.apply(Entry(match.next_number, "action", match.state.to_act, at_ms, action))
        return deadline_ms(match, 30, resumed_ms=50_000)

    assert act("mazo", 100_000) == 134_000
    assert act("truco", 100_500) == 134_000
    assert act("quiero", 110_000) == 140_000
