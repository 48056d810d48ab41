"""What a seat knows of a hand of Truco."""

from arena.games.contract import Trick, View

DUEL_FALTA = 6
"""What a falta envido is worth in pica-pica."""


class TrucoView(View, frozen=True, tag="truco"):
    """In pica-pica, the tricks and the fields down to `declared_counts` are the latest duel's.

    `hand_winner` is then the side that scored more in the three duels, or None if neither did.
    """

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
    senas: tuple[str, ...] = ()
    """What the seat's partners signalled at the deal; `sena_seats` holds who made each."""
    sena_seats: tuple[int, ...] = ()
    duel: int | None = None
    """In pica-pica, the latest duel to have begun: 0, 1 or 2. None in any other hand."""
    duel_winners: tuple[int, ...] = ()
    """The side that took each finished duel."""
    past_flor_seats: tuple[int, ...] = ()
    """This and the next two are `flor_seats`, `declarers` and their counts in earlier duels."""
    past_declarers: tuple[int, ...] = ()
    past_declared_counts: tuple[int, ...] = ()

    @property
    def mano(self) -> int:
        """`first`, or in pica-pica the mano of the latest duel."""
        return self.first if self.duel is None else (self.first + self.duel) % 6

    @property
    def in_play(self) -> tuple[int, ...]:
        """The seats that play to each trick, from the mano on."""
        if self.duel is None:
            return (*range(self.first, self.players), *range(self.first))
        return self.mano, (self.mano + 3) % 6

    @property
    def tricks(self) -> list[Trick]:
        """The finished tricks of this hand, or in pica-pica of the latest duel."""
        seats = self.in_play
        return self._tricks([play for play in self.played if play[0] in seats], len(seats))

    def senas_from(self, partner: int) -> tuple[str, ...]:
        made = zip(self.sena_seats, self.senas, strict=True)
        return tuple(sena for seat, sena in made if seat == partner)
