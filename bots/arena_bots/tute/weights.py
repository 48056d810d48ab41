"""How much each of `normal`'s rules counts, in points. Other bots are measured against these."""

from msgspec import Struct

from arena.games import TuteView


class Weights(Struct, frozen=True):
    # The trick.
    stake: float
    """Each point in the trick, won or lost."""
    trick: float
    to_come: float
    """Each point that the seats still to play are likely to add."""
    silencing: float
    """Each point that a rival might sing if it took the trick."""
    singing: float
    """Taking the trick with a 20 in hand."""
    face_up: float
    """Losing the twelfth trick, to draw the face-up trump."""
    going_over: float
    # Leads.
    breaking: float
    """A suit in which somebody else may still sing."""
    forcing: float
    """A suit that a rival has to trump."""
    partner_trumps: float
    exhausted: float
    """A plain suit that nobody else holds."""
    meeting_trumps: float
    """A trump, while a rival has some."""
    drawing_trumps: float
    """A trump, for each that we have more than a rival."""
    # What the card leaves of its suit.
    length: float
    length_out: float
    shortness: float
    trump_length: float
    points_left: float
    under_a_master: float
    under_a_three: float
    bare_three: float
    # Keeping the card. A master is one that no card still out of its suit can beat.
    trump: float
    trump_strength: float
    trump_points: float
    master_trump: float
    late_trump: float
    last_trump: float
    strength: float
    points: float
    exposed_points: float
    """Points in a suit that a rival may trump."""
    late_points: float
    lesser_points: float
    """Points in a card that is no master."""
    master: float
    master_points: float
    swap: float
    cante: float
    half_cante: float


# fmt: off
_TABLE = {
    #                   two, stock      two, arrastre   three           four
    #                     lead  follow    lead  follow    lead  follow    lead  follow
    "stake":          (  1.00,   1.00,   1.00,   1.00,   1.00,   1.00,   1.00,   1.00),
    "trick":          (  0.84,  -1.95,  -0.47,   0.00,   3.41,   2.73,  -3.06,   2.64),
    "to_come":        ( -0.73,   0.00,  -0.57,   0.00,  -0.74,  -1.71,  -0.05,  -0.42),
    "silencing":      ( -0.15,  -0.04,   0.36,   0.00,   0.11,   0.31,   0.03,   0.00),
    "singing":        (  5.70,   0.72,   0.72,   1.41,   3.03,   5.95,   3.89,   4.47),
    "face_up":        (  1.95,   0.90,   0.00,   0.00,   0.00,   0.00,   0.00,   0.00),
    "going_over":     (  0.00,  -1.95,   0.00,   0.00,   0.00,   0.00,   0.00,  -1.70),
    "breaking":       (  1.01,   0.00,   8.12,   0.00,   2.11,   0.00,   0.20,   0.00),
    "forcing":        ( -2.55,   0.00,   4.38,   0.00,   3.24,   0.00,   0.29,   0.00),
    "partner_trumps": (  0.00,   0.00,   0.00,   0.00,   0.00,   0.00,  -3.59,   0.00),
    "exhausted":      ( -0.81,   0.00,  -1.74,   0.00,  -1.71,   0.00,   3.47,   0.00),
    "meeting_trumps": ( -5.24,   0.00,  16.00,   0.00,   8.99,   0.00,  12.49,   0.00),
    "drawing_trumps": (  0.11,   0.00,   4.35,   0.00,  -3.61,   0.00,  -3.22,   0.00),
    "length":         (  1.46,   0.83,   3.41,  -0.63,   2.69,  -0.37,   1.45,  -0.07),
    "length_out":     ( -1.26,   0.44,  -6.35,  -0.35,  -2.12,   1.78,  -1.39,   0.44),
    "shortness":      (  1.42,   4.09,   2.50,   0.00,  -2.54,   1.22,   0.45,   1.42),
    "trump_length":   ( -1.44,  -0.26,  -1.86,   0.00,  -1.51,  -0.92,   2.93,  -0.81),
    "points_left":    ( -0.35,  -0.06,  -1.55,   0.47,  -0.39,  -0.23,  -0.06,  -0.18),
    "under_a_master": (  0.38,   0.67,   0.01,   5.44,  -3.54,   7.47,  -3.50,   1.79),
    "under_a_three":  (  2.40,  -0.14,   9.33,   0.46,   7.73,   2.22,   4.67,   3.96),
    "bare_three":     (  3.76,  -0.55,  12.48, -10.55,   2.77,  -1.53,   5.23,   4.93),
    "trump":          (  8.33,   2.57,  -0.48,   0.00,   8.42,   3.87,  17.43,   4.67),
    "trump_strength": (  1.03,   0.71,  -0.16,   0.70,  -0.05,   1.16,   0.60,   0.58),
    "trump_points":   (  0.36,   0.66,   1.16,   0.37,   0.71,   0.63,   0.60,   1.02),
    "master_trump":   (  4.42,   4.35,   0.08,  14.93,  11.13,   6.11,  -0.05,   8.51),
    "late_trump":     ( -4.63,   5.40,  20.87,   0.00,   2.46,   3.65,  -6.39,   2.70),
    "last_trump":     (  0.01,   1.82,  11.61,   0.00,   4.94,   0.35,   0.07,   1.40),
    "strength":       ( -0.36,  -0.09,  -0.17,  -0.38,  -0.20,   0.31,   0.01,   0.04),
    "points":         (  1.78,  -0.09,  -1.20,   0.63,  -0.44,   0.48,  -0.01,   0.13),
    "exposed_points": ( -1.43,   0.07,  -1.20,  -0.30,  -0.43,  -1.10,  -0.53,  -0.79),
    "late_points":    ( -2.63,   0.00,   3.66,  -0.63,   0.31,  -0.41,   0.27,  -0.01),
    "lesser_points":  ( -0.58,   0.12,  -2.03,   0.93,   0.41,   0.38,   0.82,   0.35),
    "master":         (  3.27,   3.92,   0.76,   3.02,   6.11,   5.30,   2.97,   1.38),
    "master_points":  (  0.24,   0.94,  -0.58,   1.65,   1.14,   0.41,   0.30,   0.94),
    "swap":           (  2.40,   3.77,   0.00,   0.00,   0.00,   0.00,   0.00,   0.00),
    "cante":          ( 10.49,  10.58,  10.42,   6.61,   6.03,   9.96,   8.28,   6.29),
    "half_cante":     ( 14.63,   8.71,   0.00,   0.00,   0.00,   0.00,   0.00,   0.00),
}
# fmt: on
_COLUMNS = [Weights(**{rule: row[at] for rule, row in _TABLE.items()}) for at in range(8)]


def weights_for(view: TuteView) -> Weights:
    game = view.players - 1 if view.arrastre else 0
    return _COLUMNS[2 * game + bool(view.trick)]
