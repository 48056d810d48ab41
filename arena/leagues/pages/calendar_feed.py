"""A person's fixtures as an iCalendar feed."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from icalendar import Calendar, Event, Timezone, vDuration

from arena.leagues.fixtures.mine import Appointment
from arena.site.i18n import _
from arena.site.wording import shown_name

_MATCH_LENGTH = timedelta(minutes=30)
_LONGEST = timedelta(hours=4)
_REFRESH = timedelta(hours=1)


def calendar_url(site_url: str, secret: str) -> str:
    return f"{site_url}/calendars/{secret}/fixtures.ics"


def calendar_of(appointments: Sequence[Appointment], site_url: str, now: datetime) -> bytes:
    calendar = Calendar()
    calendar.add("prodid", "-//Naipes Arena//Fixtures//EN")
    calendar.add("version", "2.0")
    calendar.add("x-wr-calname", "Naipes Arena")
    calendar.add("refresh-interval", vDuration(_REFRESH), parameters={"VALUE": "DURATION"})
    # RFC 5545 requires a component, and there may be no event. It allows a zone no comment.
    zone = Timezone.from_tzid("UTC")
    zone.pop("comment", None)
    calendar.add_component(zone)
    for appointment in appointments:
        calendar.add_component(_event(appointment, site_url, now))
    written: bytes = calendar.to_ical()
    return written


def _event(appointment: Appointment, site_url: str, now: datetime) -> Event:
    fixture, event = appointment.fixture, Event()
    assert fixture.opens_at is not None and fixture.closes_at is not None
    url = f"{site_url}/leagues/{fixture.league.slug}/fixtures/{fixture.number}"
    names = (shown_name(side.name) for side in fixture.sides)
    title = f"{fixture.league.name}: " + f" {_('v')} ".join(names)
    start = fixture.set_at or fixture.opens_at
    length = min(_MATCH_LENGTH * fixture.matches, _LONGEST)
    has_people = any(player.kind == "person" for side in fixture.sides for player in side.players)
    if has_people and fixture.set_at is None and fixture.status in ("scheduled", "open"):
        title = _("Last chance to play: %(fixture)s", fixture=title)
        start = fixture.closes_at - length
    # An entrant's id is random and never changes, so this is unique among all servers.
    event.add("uid", f"{fixture.sides[0].id}-{fixture.number}@naipes-arena")
    event.add("sequence", appointment.revision)
    event.add("dtstamp", now)
    event.add("dtstart", start)
    event.add("dtend", start + length)
    event.add("summary", title)
    event.add("description", _("Round %(round)s", round=fixture.round) + f"\n{url}")
    event.add("url", url)
    # What their bots play, or they only organise, leaves them free.
    event.add("transp", "OPAQUE" if appointment.in_person else "TRANSPARENT")
    # An organiser's walkover may come ahead of its time.
    is_off = not fixture.played and (
        fixture.settled_by in ("annulled", "withdrawal", "ruling")
        or (fixture.settled_by is not None and start > now)
    )
    event.add("status", "CANCELLED" if is_off else "CONFIRMED")
    return event
