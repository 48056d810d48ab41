"""Deals from a secret seed, by a construction that any language can repeat (docs/api.md)."""

import secrets
from hashlib import sha256

from arena.games import Deal, Variant
from arena.games.cards import DECK

SEED_BYTES = 32
_SPELLED = {card: card.encode() for card in DECK}


def new_seed() -> bytes:
    return secrets.token_bytes(SEED_BYTES)


def seed_hash(seed: bytes) -> str:
    """The commitment that is published before a match: it fixes the deals and shows none."""
    return sha256(seed).hexdigest()


def deal_for(seed: bytes, variant: Variant, hand: int) -> Deal:
    text = seed.hex()
    lot = int.from_bytes(sha256(f"{text}:first".encode()).digest())
    begin = sha256(f"{text}:{hand}:".encode()).copy
    tickets = {}
    for card in variant.deck:
        digest = begin()
        digest.update(_SPELLED[card])
        tickets[card] = digest.digest()
    shuffled = sorted(variant.deck, key=tickets.__getitem__)
    return variant.deal_from(shuffled, (lot + hand) % variant.players)
