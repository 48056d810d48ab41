"""What every game offers: variants, a state that takes deals and actions, and views of it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from random import Random
from typing import Any, ClassVar, Self

from msgspec import Struct

from arena.errors import ArenaError, Phrase, quoted
from arena.games.cards import DECK_INDEX, deck_position

RULES = 1
"""The edition of the rules. A correction raises it, and old matches replay under their own."""


class IllegalAction(ArenaError):
    """The text names the rule that the action breaks."""


class BadDeal(ArenaError):
    """The deal, or the score before it, could not happen in this match."""


def normal_action(typed: str) -> str:
    """An action or card as the rules spell it, however it was typed: `1E` is `1e`."""
    return typed.strip().lower()


def sides_among(players: int) -> int:
    """Four play in pairs and six in trios. Two or three play alone."""
    return 2 if players > 3 else players


class Deal(Struct, frozen=True):
    """The cards of one hand. `shown` names trumps, and `stock` is in drawing order."""

    first: int
    cards: Sequence[Sequence[str]]
    shown: str | None = None
    stock: Sequence[str] = ()


class Trick(Struct, frozen=True):
    """A finished trick, its cards in playing order. `winner` is a seat, or None for a parda."""

    leader: int
    cards: tuple[str, ...]
    winner: int | None


class View(Struct, frozen=True, tag_field="game"):
    """All that one seat may know of the hand. With `seat` None, all that a spectator may."""

    variant: str
    seat: int | None
    hand: int
    """Which hand of the match this is, from 0."""
    first: int
    to_act: int | None
    cards: tuple[str, ...]
    """The seat's unplayed cards, in deck order."""
    legal_actions: tuple[str, ...]
    """Empty unless this seat is to act."""
    score: tuple[int, ...]
    actions: tuple[str, ...]
    """Every action of this hand so far; `actors` holds the seat that took each."""
    actors: tuple[int, ...]
    leader: int
    """The seat that led, or is to lead, the trick in progress."""
    trick: tuple[str, ...]
    trick_winners: tuple[int, ...]
    """The seat that took each finished trick, or -1 for a parda."""
    cards_left: tuple[int, ...]
    open_cards: tuple[str, ...]
    """Unplayed cards that a rule has shown to all; `open_holders` holds the seat of each."""
    open_holders: tuple[int, ...]
    hand_winner: int | None
    """The side that won this hand. None too if nobody did, or the match ended in mid-hand."""
    winner: int | None

    @property
    def is_tied(self) -> bool:
        """Whether the hand is over, nobody won it, and so the match goes on as it stood."""
        undecided = self.hand_winner is None and self.winner is None
        return undecided and self.to_act is None and self.hand >= 0

    @property
    def players(self) -> int:
        return len(self.cards_left)

    @property
    def side(self) -> int | None:
        return None if self.seat is None else self.seat % len(self.score)

    @property
    def played(self) -> list[tuple[int, str]]:
        """Every card played in this hand, as (seat, card)."""
        plays = zip(self.actors, self.actions, strict=True)
        return [(seat, action) for seat, action in plays if action in DECK_INDEX]

    @property
    def tricks(self) -> list[Trick]:
        """The finished tricks of this hand."""
        return self._tricks(self.played, self.players)

    def _tricks(self, played: Sequence[tuple[int, str]], size: int) -> list[Trick]:
        return [
            Trick(
                leader=played[number * size][0],
                cards=tuple(card for _, card in played[number * size : (number + 1) * size]),
                winner=winner if winner >= 0 else None,
            )
            for number, winner in enumerate(self.trick_winners)
        ]


class Variant(Struct, frozen=True, kw_only=True, dict=True):
    """One way to play a game. Each game subclasses this with its own options."""

    game: ClassVar[str]
    name: str
    players: int
    target: int
    deck: tuple[str, ...]
    must_be_named: bool = False
    """It is newer than its game's first bots, so a claim of the bare game leaves it out."""

    @property
    def sides(self) -> int:
        return sides_among(self.players)

    @property
    def side_size(self) -> int:
        """How many seats a side has: 1, 2 or 3."""
        return self.players // self.sides

    def partners_of(self, seat: int) -> list[int]:
        """The other seats of its side, in playing order from it."""
        return [
            (seat + step) % self.players for step in range(self.sides, self.players, self.sides)
        ]

    def side_of(self, seat: int) -> int:
        return seat % self.sides

    def new_state(self, start: Sequence[int] | None = None) -> "State":
        raise NotImplementedError

    def _state_in_mid_match(self, start: Sequence[int], rng: Random) -> "State":
        """As it might stand at this score, where earlier hands bear on the next."""
        return self.new_state(start)

    def _state_before(self, view: View, start: Sequence[int]) -> "State":
        """A state that waits for the deal of this view's hand."""
        return self.new_state(start)

    def deal_from(self, shuffled: Sequence[str], first: int) -> Deal:
        """Hand out an already shuffled `deck`."""
        raise NotImplementedError

    @cached_property
    def _cards(self) -> frozenset[str]:
        return frozenset(self.deck)

    def _shuffled(self, rng: Random) -> list[str]:
        """At least as much of a shuffled deck as `deal_from` hands out."""
        draw = rng.random
        return sorted(self.deck, key=lambda _: draw())

    def __repr__(self) -> str:
        return f"<Variant {self.name}>"


class State(ABC):
    """A whole match, with every card. Players get a `view`, never this.

    `to_act` is None when a deal is due or the match is over; `winner` tells which.
    """

    words: ClassVar[tuple[str, ...]]
    variant: Variant
    score: tuple[int, ...]
    hand: int
    """Which hand of the match this is, from 0; -1 before the first deal."""
    first: int
    to_act: int | None
    hand_winner: int | None
    winner: int | None
    _legal: tuple[str, ...]

    # What is kept in a list or a dict is changed in place, so `copy` must copy it.
    # Python 3.11 is a tenth slower on an object with 30 attributes, which a Truco state nears.
    def __init__(self, variant: Variant, start: Sequence[int] | None = None) -> None:
        self.variant = variant
        self.score = _checked_start(variant, start)
        self.winner = None
        self.to_act = None
        self.hand = -1
        self.first = 0
        self._players = variant.players
        self._hands: list[list[str]] = [[] for _ in range(variant.players)]
        self._clear_table()

    @property
    def actions(self) -> tuple[str, ...]:
        """Every action of this hand so far."""
        return tuple(self._actions)

    @property
    def actors(self) -> tuple[int, ...]:
        """The seat that took each of `actions`."""
        return tuple(self._actors)

    @property
    def points(self) -> tuple[int, ...]:
        """Each side's points within the hand, in a game that counts them apart from the score."""
        return ()

    def deal(self, deal: Deal) -> None:
        """Begin the next hand. Raises `BadDeal`, and changes nothing, if it cannot be dealt now."""
        self._check_rotation(deal.first)
        if len(deal.cards) != self._players:
            raise BadDeal(
                f"{self.variant.name} deals to {self._players} seats, not {len(deal.cards)}"
            )
        self._check_cards(deal)
        self._check_deal(deal)
        self.hand += 1
        self.first = self.to_act = deal.first
        self._hands = [*map(list, deal.cards)]
        for hand in self._hands:
            hand.sort(key=deck_position)
        self._clear_table()
        self._begin_hand(deal)
        self._legal = () if self.to_act is None else self._list_legal(self.to_act)

    def shuffled_deal(self, rng: Random) -> Deal:
        """A deal for the next hand, shuffled by `rng`, with `first` in rotation."""
        first = rng.randrange(self._players) if self.hand < 0 else (self.first + 1) % self._players
        return self.variant.deal_from(self.variant._shuffled(rng), first)

    def legal_actions(self) -> tuple[str, ...]:
        """Cards in deck order, then words. Empty when nobody is to act."""
        return self._legal

    def apply(self, action: str) -> None:
        """Take an action for the seat to act. Raises `IllegalAction`, and changes nothing."""
        seat = self.to_act
        if seat is None or action not in self._legal:
            action, seat = self._retyped(action)
        self._actions.append(action)
        self._actors.append(seat)
        self._apply(seat, action)
        self._legal = () if self.to_act is None else self._list_legal(self.to_act)

    def refusal(self, action: str) -> str | None:
        """The rule that `action` would break now, or None if it is legal."""
        seat = self.to_act
        if seat is None:
            if self.winner is not None:
                return Phrase("the match is over")
            return Phrase("no hand has been dealt") if self.hand < 0 else Phrase("the hand is over")
        action = normal_action(action)
        if action in self.legal_actions():
            return None
        if action not in DECK_INDEX and action not in self.words:
            return Phrase(
                "%(typed)s is not a card or a word of %(game)s",
                typed=quoted(action),
                game=self.variant.game.title(),
            )
        if action in DECK_INDEX and action not in self._hands[seat]:
            return Phrase("seat %(seat)s does not hold %(card)s", seat=seat, card=action)
        return self._broken_rule(seat, action)

    def default_action(self) -> str | None:
        """What is played for a seat whose time ran out."""
        return None if self.to_act is None else self._default(self.to_act)

    def cards_of(self, seat: int) -> tuple[str, ...]:
        """A seat's unplayed cards, in deck order."""
        return tuple(self._hands[seat])

    def view(self, seat: int | None) -> View:
        """What `seat` may know, or with None a spectator."""
        if seat is not None and not 0 <= seat < self._players:
            raise ArenaError(f"{self.variant.name} has no seat {seat}")
        return self._view(seat)

    def copy(self) -> Self:
        """An independent state, to search from."""
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__)
        twin._hands = [*map(list, self._hands)]
        twin._actions, twin._actors = self._actions.copy(), self._actors.copy()
        twin._open = self._open.copy()
        return twin

    def __copy__(self) -> Self:
        return self.copy()

    def _shared_view(self, seat: int | None) -> tuple[Any, ...]:
        """The fields of `View`, in order: to name so many arguments would double a view's cost."""
        shown = self._open
        return (
            self.variant.name,
            seat,
            self.hand,
            self.first,
            self.to_act,
            () if seat is None else tuple(self._hands[seat]),
            self._legal if seat == self.to_act else (),
            self.score,
            tuple(self._actions),
            tuple(self._actors),
            self._leader,
            self._trick,
            self._trick_winners,
            tuple(map(len, self._hands)),
            tuple(shown) if shown else (),
            tuple(shown.values()) if shown else (),
            self.hand_winner,
            self.winner,
        )

    def _clear_table(self) -> None:
        self.hand_winner = None
        self._actions: list[str] = []
        self._actors: list[int] = []
        self._legal = ()
        self._leader = self.first
        self._trick: tuple[str, ...] = ()
        self._trick_winners: tuple[int, ...] = ()
        # Unplayed cards that a rule has shown, and who holds each.
        self._open: dict[str, int] = {}
        self._forget_hand()

    def _retyped(self, action: str) -> tuple[str, int]:
        action = normal_action(str(action))
        refusal = self.refusal(action)
        if refusal is not None or self.to_act is None:
            raise IllegalAction(refusal)
        return action, self.to_act

    def _check_rotation(self, first: int) -> None:
        if self.winner is not None:
            raise BadDeal("the match is already won, so there is no further deal")
        if self.to_act is not None:
            raise BadDeal("the hand before is unfinished")
        if not 0 <= first < self._players:
            raise BadDeal(f"first is {first}, but the seats are 0 to {self._players - 1}")
        due = (self.first + 1) % self._players
        if self.hand >= 0 and first != due:
            raise BadDeal(f"first moves on one seat every hand, so it must be {due}, not {first}")

    def _check_cards(self, deal: Deal) -> None:
        dealt: list[str] = []
        for cards in (*deal.cards, deal.stock):
            dealt += cards
        if len(self.variant._cards.intersection(dealt)) == len(dealt):
            return
        for card in dealt:
            if card not in DECK_INDEX:
                raise BadDeal(f"{quoted(card)} is not a card")
            if card not in self.variant.deck:
                raise BadDeal(f"{card} is left out of the deck in {self.variant.name}")
            if dealt.count(card) > 1:
                raise BadDeal(f"{card} is dealt twice")

    def _check_hand_sizes(self, deal: Deal, size: int) -> None:
        for seat, cards in enumerate(deal.cards):
            if len(cards) != size:
                raise BadDeal(f"seat {seat} must be dealt {size} cards, not {len(cards)}")

    def _show(self, seat: int, cards: Sequence[str]) -> None:
        for card in cards:
            if card in self._hands[seat]:
                self._open[card] = seat

    def _add_to_score(self, side: int, points: int) -> None:
        score = list(self.score)
        score[side] += points
        if score[side] >= self.variant.target:
            score[side], self.winner = self.variant.target, side
        self.score = tuple(score)

    @abstractmethod
    def _forget_hand(self) -> None:
        """Set all that this game keeps of a hand to what it is before the deal."""

    @abstractmethod
    def _check_deal(self, deal: Deal) -> None: ...

    @abstractmethod
    def _begin_hand(self, deal: Deal) -> None: ...

    @abstractmethod
    def _list_legal(self, seat: int) -> tuple[str, ...]: ...

    @abstractmethod
    def _apply(self, seat: int, action: str) -> None: ...

    @abstractmethod
    def _broken_rule(self, seat: int, action: str) -> str:
        """Why a word of this game, or a card that the seat holds, is not legal."""

    @abstractmethod
    def _default(self, seat: int) -> str: ...

    @abstractmethod
    def _view(self, seat: int | None) -> View: ...


def _checked_start(variant: Variant, start: Sequence[int] | None) -> tuple[int, ...]:
    if start is None:
        return (0,) * variant.sides
    if len(start) != variant.sides:
        raise BadDeal(f"start must hold {variant.sides} scores, one a side, not {len(start)}")
    for score in start:
        if not 0 <= score < variant.target:
            raise BadDeal(f"start holds {score}, but a score must be 0 to {variant.target - 1}")
    return tuple(start)
