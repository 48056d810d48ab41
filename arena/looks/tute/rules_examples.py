"""The worked examples of the rules page. Answers are stated here, and a test asks the engine."""

from msgspec import Struct

# Cards are written as words, such as "7e 6e 1b". An example's name selects its caption.

LADDER = {
    **{"1c": 11, "3c": 10, "12c": 4, "11c": 3, "10c": 2},
    **{"7c": 0, "6c": 0, "5c": 0, "4c": 0, "2c": 0},
}
HAND_SIZES = {2: 8, 3: 13, 4: 10}
TRUMP = "o"
"""Of every example."""


class TuteTrick(Struct, frozen=True):
    cards: str
    winner: str
    points: int


TRICKS = {
    "highest": TuteTrick("12c 3c 5c 1e", "3c", 25),
    "trumped": TuteTrick("1b 4b 2o 10b", "2o", 13),
}


class Following(Struct, frozen=True):
    trick: str
    hand: str
    legal: str
    relaxed: bool = False


ARRASTRE = {
    "beat": Following("11c", "1c 12c 4c 7o", "1c 12c"),
    "follow": Following("3c", "12c 4c 7o 1b", "12c 4c"),
    "already-trumped": Following("11c 5o", "1c 4c 7o 6b", "1c 4c"),
    "trump": Following("1e", "11o 4o 3c 6b", "11o 4o"),
    "overtrump": Following("1e 10o", "3o 4o 5c 6b", "3o"),
    "free": Following("1e 12o", "4o 3c 6b 2b", "4o 3c 6b 2b"),
    "relaxed": Following("11c 5c", "1c 4c 7o 6b", "1c 4c", relaxed=True),
}


class Declaration(Struct, frozen=True):
    cards: str
    word: str
    points: int | None
    """None if it wins the hand outright."""


DECLARATIONS = {
    "forty": Declaration("12o 11o", "cante-o", 40),
    "twenty": Declaration("12e 11e", "cante-e", 20),
    "tute": Declaration("12o 12c 12e 12b", "tute", None),
}

CAMBIOS = {"7o": "1o 3o 12o 11o 10o", "2o": "6o 5o 4o"}
"""The trump that is given, and the face-up cards that it may take."""
