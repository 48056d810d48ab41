"""What players and bots' owners must hear of their leagues, whichever page they are on."""

from arena.authors.views import my_down_bots
from arena.core.context import Arena
from arena.core.person import Person
from arena.leagues.bots import my_bots_at_risk
from arena.leagues.entrants.bot_requests import count_unanswered
from arena.leagues.fixtures.mine import Call, Move, my_calls, my_moves
from arena.leagues.room.pages.codes import askings_to_grant
from arena.site.i18n import _, listed, ngettext
from arena.site.local_times import in_zone
from arena.site.notices import Notice


async def _fixture_calls(arena: Arena, person: Person) -> list[Notice]:
    def notice(call: Call) -> Notice:
        if call.why == "begun":
            text = _("Your match in %(league)s has begun.", league=call.league)
            return Notice(text, call.path, _("Go to your table"), is_a_call=True)
        if call.why == "real-cards":
            text = _(
                "You are at table %(number)s in %(league)s.",
                number=call.table_number,
                league=call.league,
            )
            return Notice(text, call.path, _("Go to your evening"), is_a_call=True)
        text = _("It is time for your fixture in %(league)s.", league=call.league)
        if call.waiting:
            text = ngettext(
                "%(names)s is waiting for you in %(league)s.",
                "%(names)s are waiting for you in %(league)s.",
                len(call.waiting),
                names=listed(call.waiting),
                league=call.league,
            )
        return Notice(text, call.path, _("Go to the fixture"), is_a_call=True)

    return list(map(notice, await my_calls(arena, person)))


async def _moved_fixtures(arena: Arena, person: Person) -> list[Notice]:
    def notice(move: Move) -> Notice:
        text = _("A fixture of yours in %(league)s has new dates.", league=move.league)
        if move.to is not None:
            when = in_zone(move.to, move.timezone)
            text = _("You have a new time in %(league)s: %(when)s.", league=move.league, when=when)
        return Notice(text, move.path, _("See the change"), is_a_call=True)

    return list(map(notice, await my_moves(arena, person)))


async def _bots_unable(arena: Arena, person: Person) -> list[Notice]:
    if person.is_guest:
        return []
    texts = {
        name: _("Your bot %(name)s is down, and gets no new matches.", name=name)
        for name in await my_down_bots(arena, person)
    }
    for risk in await my_bots_at_risk(arena, person):
        texts[risk.bot] = _(
            "Your bot %(name)s cannot play in %(leagues)s, and stands to lose matches by walkover.",
            name=risk.bot,
            leagues=listed([league.name for league in risk.leagues]),
        )
    return [Notice(text, f"/bots/{bot}", _("See why"), is_bad=True) for bot, text in texts.items()]


async def _bot_requests(arena: Arena, person: Person) -> list[Notice]:
    if person.is_guest or not (count := await count_unanswered(arena, person)):
        return []
    text = ngettext(
        "A league is waiting for you to agree to your bot’s entry.",
        "%(num)s entries of your bots are waiting for you to agree.",
        count,
    )
    return [Notice(text, "/bot-requests", _("See the terms"), is_a_call=True)]


NOTICES = [_fixture_calls, _moved_fixtures, _bots_unable, _bot_requests, askings_to_grant]
