import hashlib
from collections import Counter

import pytest

from arena.games import VARIANTS
from arena.referee.dealing import deal_for, new_seed, seed_hash
from tests.games.naive import DECK
from tests.referee.scenes import SEED


def digest(text):
    return hashlib.sha256(text.encode("ascii")).hexdigest()


def test_the_commitment_and_the_shuffle_have_their_known_answers():
    """The values come from `sha256sum` and `sort`."""
    assert seed_hash(SEED) == "630dcd2966c4336691125448bbb25b4ff412a49c732db2c8abc1b8581bd710dd"
    deal = deal_for(SEED, VARIANTS["truco-4p-15"], 0)
    assert " ".join(card for cards in deal.cards for card in cards) == (
        "5b 7b 11c 3b 6b 1o 2b 11o 11b 1c 5o 1b"
    )
    assert deal.first == 3


@pytest.mark.parametrize("name", VARIANTS)
@pytest.mark.parametrize("hand", [0, 1, 10])
def test_a_deal_can_be_repeated_from_its_description(name, hand):
    players = int(name.split("-")[1][0])
    size = {2: 8, 3: 13, 4: 10}[players] if name.startswith("tute") else 3
    deck = [card for card in DECK if (players, card) != (3, "2o")]
    deck.sort(key=lambda card: digest(f"{SEED.hex()}:{hand}:{card}"))
    first = (int(digest(f"{SEED.hex()}:first"), 16) + hand) % players
    cards = [[deck.pop(0) for _ in range(size)] for _ in range(players)]
    shown, stock = None, []
    if name.startswith(("tute-2p", "brisca")):
        *stock, shown = deck
    elif name.startswith("tute"):
        shown = cards[(first - 1) % players][-1]
    deal = deal_for(SEED, VARIANTS[name], hand)
    assert (deal.first, deal.cards, deal.shown, list(deal.stock)) == (first, cards, shown, stock)


def test_the_lot_for_the_first_lead_falls_evenly():
    seeds = (number.to_bytes(32) for number in range(600))
    firsts = Counter(deal_for(seed, VARIANTS["tute-3p-3"], 0).first for seed in seeds)
    assert all(160 < firsts[seat] < 240 for seat in range(3))


def test_every_match_gets_a_seed_of_its_own():
    seeds = {new_seed() for _ in range(10)}
    assert (len(seeds), set(map(len, seeds))) == (10, {32})
