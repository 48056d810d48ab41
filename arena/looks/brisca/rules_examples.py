"""The worked examples of the rules page. Answers are stated here, and a test asks the engine."""

from arena.looks.tute.rules_examples import LADDER, TRUMP, TuteTrick

__all__ = ["CAMBIOS", "LADDER", "STOCKS", "TRICKS", "TRUMP"]

STOCKS = {2: (33, 20), 3: (29, 13), 4: (27, 10)}
"""By number of players, the face-down cards of the stock and the tricks in a hand."""

TRICKS = {
    "highest": TuteTrick("12c 3c", "3c", 14),
    "other-suit": TuteTrick("4c 1e", "4c", 11),
    "trumped": TuteTrick("1b 2o", "2o", 11),
}

CAMBIOS = {"7o": "1o 3o 12o 11o 10o", "2o": "7o 6o 5o 4o"}
"""The trump that is given, and the face-up cards that it may take."""
