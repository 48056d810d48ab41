"""The worked examples of the rules page. Answers are stated here, and a test asks the engine."""

from msgspec import Struct

from arena.games.truco import SENAS as SENAS

# Cards are written as words, such as "7e 6e 1b". An example's name selects its caption.

LADDER = (
    "1e",
    "1b",
    "7e",
    "7o",
    "3o 3c 3e 3b",
    "2o 2c 2e 2b",
    "1o 1c",
    "12o 12c 12e 12b",
    "11o 11c 11e 11b",
    "10o 10c 10e 10b",
    "7c 7b",
    "6o 6c 6e 6b",
    "5o 5c 5e 5b",
    "4o 4c 4e 4b",
)


class TrucoHand(Struct, frozen=True):
    """The reader is seat 0, and mano. A trick's winner is None for a parda."""

    ours: str
    theirs: str
    trick_winners: tuple[int | None, ...]
    winner: int


HANDS = {
    "two-of-three": TrucoHand("3c 5o 7e", "12b 2e 3b", (0, 1, 0), 0),
    "first-tied": TrucoHand("2o 11c", "2b 1c", (None, 1), 1),
    "last-tied": TrucoHand("7o 4c 3e", "1o 10b 3o", (0, 1, None), 0),
}


class Count(Struct, frozen=True):
    cards: str
    counted: str
    terms: tuple[int, ...]
    """What is added up."""


ENVIDO_COUNTS = {
    "pair": Count("7e 6e 1b", "7e 6e", (20, 7, 6)),
    "figure": Count("12c 5c 3o", "12c 5c", (20, 0, 5)),
    "three-of-a-suit": Count("6b 4b 2b", "6b 4b", (20, 6, 4)),
    "no-pair": Count("7o 4e 11c", "7o", (7,)),
}
FLOR = Count("7c 4c 10c", "7c 4c 10c", (20, 7, 4, 0))


class Calls(Struct, frozen=True):
    words: str
    accepted: int
    refused: int


TRUCO_CALLS = (
    Calls("truco", 2, 1),
    Calls("truco retruco", 3, 2),
    Calls("truco retruco vale-cuatro", 4, 3),
)
# What a falta envido is worth depends on these.
TARGET, SCORE = 15, (9, 4)
ENVIDO_CALLS = (
    Calls("envido", 2, 1),
    Calls("real-envido", 3, 1),
    Calls("envido envido", 4, 2),
    Calls("envido real-envido", 5, 2),
    Calls("envido envido real-envido", 7, 4),
    Calls("falta-envido", 6, 1),
    Calls("envido real-envido falta-envido", 6, 5),
)
