"""Wins that the loser handed over. They are wins, but earn no public rank."""

from arena.store.matches import StoredMatch

# Two whole hands of the shortest game.
LEAST_CARDS = 6


def givers(stored: StoredMatch) -> list[int]:
    """The losers' seats, if every side that lost gave the match away. House bots never do.

    A side gives it away by hardly playing a card, or by leaving before anybody is halfway there.
    """
    match, outcome, variant = stored.match, stored.match.outcome, stored.match.variant
    assert outcome is not None
    left_early = outcome.left is not None and 2 * max(outcome.score) < variant.target
    cards = [e.seat for e in match.entries if e.fault is None and e.action in variant.deck]
    found = []
    for side in (side for side, place in enumerate(outcome.places) if place > 1):
        seats = range(side, variant.players, variant.sides)
        owned = [seat for seat in seats if stored.sitters[seat].kind != "house"]
        if not any(left_early or cards.count(seat) < LEAST_CARDS for seat in owned):
            return []
        found += owned
    return found
