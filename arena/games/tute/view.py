"""What a seat knows of a hand of Tute."""

from arena.games.contract import View


class TuteView(View, frozen=True, tag="tute"):
    trump: str
    """The suit letter of trumps."""
    shown: str
    """The card that was shown at the deal."""
    face_up: str | None
    """With two players, the card now under the stock, until it is drawn."""
    stock_size: int
    """How many cards are left to draw, the face-up one included."""
    drawn: tuple[str, ...]
    """The cards that this seat has drawn, in order."""
    arrastre: bool
    """Whether the trick in progress must be followed, beaten and trumped."""
    points: tuple[int, ...]
    """Each side's points in this hand."""
    sung: tuple[str, ...]
    """The suits that have been sung, in order."""
