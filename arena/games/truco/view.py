"""What a seat knows of a hand of Truco."""

from arena.games.contract import View


class TrucoView(View, frozen=True, tag="truco"):
    stake: int
    """What the hand is worth as things stand: 1 to 4."""
    raiser: int | None
    """The only side that may raise the truco, or None while anybody may call it."""
    call: str | None
    """The call that waits for an answer, and `caller` the seat that made it."""
    caller: int | None
    accept_worth: int
    """What is played for if that call is accepted; 0 with no call."""
    refuse_worth: int
    """What the caller's side takes if it is refused; 0 with no call."""
    truco_waiting: bool
    """A truco was answered with this envido, and will be asked again after it."""
    envido_count: int | None
    """The seat's own count."""
    envido_chain: tuple[str, ...]
    envido_winner: int | None
    """The side that took the envido, and `envido_points` what it was worth."""
    envido_points: int
    flor_seats: tuple[int, ...]
    flor_winner: int | None
    """The side that took the flor, and `flor_points` what it was worth."""
    flor_points: int
    declarers: tuple[int, ...]
    """The seats that spoke for the envido or flor, in order."""
    declared_counts: tuple[int, ...]
    """What each of them said: a count, or -1 for "son buenas"."""
