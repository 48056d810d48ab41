"""The kinds of turn in Tute that a bot must be able to answer."""

from random import Random

from arena.errors import Phrase
from arena.games import Deal, State, TuteView, rank_of, suit_of
from arena.games.tute import beats, winning_position
from arena.workshop.checking.kinds import Situations


def _kind(view: TuteView) -> str:
    if not view.trick:
        return Phrase("leading") if view.trick_winners else Phrase("leading the first trick")
    if not view.arrastre:
        return Phrase("following freely")
    position = winning_position(view.trick, view.trump)
    winning, led = view.trick[position], suit_of(view.trick[0])
    follows = any(suit_of(card) == led for card in view.cards)
    able = [card for card in view.cards if not follows or suit_of(card) == led]
    winners = tuple(card for card in able if beats(card, winning, view.trump))
    if not winners or (follows and len(winners) == len(able)):
        return Phrase("having to follow suit") if follows else Phrase("discarding")
    if view.variant.endswith("-relaxed") and position == len(view.trick) - 2:
        return Phrase("not having to beat the partner")
    if follows:
        return Phrase("having to beat the winning card")
    return Phrase("having to trump") if suit_of(winning) == led else Phrase("having to overtrump")


def _notable(view: TuteView) -> dict[str, bool]:
    return {
        Phrase("with one legal card of several"): len(view.legal_actions) == 1 < len(view.cards),
        Phrase("with one card left"): len(view.cards) == 1,
        Phrase("after a cante"): bool(view.sung),
        Phrase("after a swap"): "cambio" in view.actions,
    }


def _deal(state: State, rng: Random) -> Deal:
    """Every other hand is stacked, as fair deals seldom allow a tute or a swap."""
    deal = state.shuffled_deal(rng)
    if state.hand % 2:
        return deal
    trump = rng.choice("ceb")
    deck = rng.sample(state.variant.deck, len(state.variant.deck))
    deck.sort(key=lambda card: (rank_of(card) < 11, rank_of(card) != 7 or suit_of(card) != trump))
    deck.append(deck.pop(deck.index(f"10{trump}")))
    return state.variant.deal_from(deck, deal.first)


SITUATIONS = Situations(_kind, _notable, turns_searched=700, weights={"tute": 0.02}, deal=_deal)
