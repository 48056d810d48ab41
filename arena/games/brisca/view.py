"""What a seat knows of a hand of Brisca."""

from arena.games.contract import View


class BriscaView(View, frozen=True, tag="brisca"):
    trump: str
    """The suit letter of trumps."""
    shown: str
    """The card that was shown at the deal."""
    face_up: str | None
    """The card now under the stock, until it is drawn."""
    stock_size: int
    """How many cards are left to draw, the face-up one included."""
    drawn: tuple[str, ...]
    """The cards that this seat has drawn, in order."""
    points: tuple[int, ...]
    """Each side's points in this hand."""
    partner_cards: tuple[str, ...]
    """In pairs, once the stock is drawn: the partner's unplayed cards, in deck order."""
