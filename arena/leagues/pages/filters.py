"""What the leagues' templates use besides what all may."""

from arena.competition.timetable import round_opens
from arena.games import get_variant
from arena.leagues.browsing import LeagueSummary
from arena.leagues.entrants.guests import takes_guests
from arena.leagues.pages.terms_form import spacing_parts


def zone_of(league: LeagueSummary) -> str:
    dates = league.schedule or league.hand_ins
    return dates.timezone if dates else "UTC"


FILTERS = {
    "first_opening": lambda schedule: round_opens(schedule, 1),
    "side_size": lambda variant: get_variant(variant).side_size,
    "spacing_parts": spacing_parts,
    "takes_guests": takes_guests,
    "zone_of": zone_of,
}
