"""What a match's seats and sides are called, for sentences and for the table."""

from msgspec import Struct

from arena.site.i18n import _


class Names(Struct, frozen=True):
    seats: tuple[str, ...]
    sides: tuple[str, ...]
    reader: int | None = None
    """The seat that sentences speak to."""

    def partners_of(self, seat: int) -> tuple[str, ...]:
        """In playing order from it."""
        step, players = len(self.sides), len(self.seats)
        return tuple(self.seats[(seat + on) % players] for on in range(step, players, step))

    def about(self, seat: int, by_name: str, to_reader: str) -> str:
        """Whichever wording of a sentence about a seat suits the reader."""
        return to_reader if seat == self.reader else by_name

    def tell(self, seat: int, by_name: str, to_reader: str, **values: object) -> str:
        """As `about`, for messages that are yet to be translated. `%(name)s` is the seat's."""
        return _(self.about(seat, by_name, to_reader), name=self.seats[seat], **values)
