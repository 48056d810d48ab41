"""What the product shows of a stocked store, as plain JSON."""

import msgspec
from sqlmodel import select

from arena.accounts.api_tokens import token_holder
from arena.accounts.sessions import recognise
from arena.accounts.signing_in import sign_in
from arena.authors.figures import bot_faults, bot_results
from arena.ladders.views import get_standings
from arena.leagues.browsing import get_league
from arena.leagues.fixtures.mine import read_calendar
from arena.matches.browsing import get_record
from arena.matches.feeds import open_feed
from arena.profiles.views import get_profile
from arena.series.views import get_table as get_series_table
from arena.store.tables import ChatLineRow, MatchRow
from arena.tables.views import get_table
from tests.formats.stocking import TRUCO, TUTE
from tests.people import ADDRESS


async def signed_in(arena, keys):
    names = ("Ana", "Beto")
    return [(await sign_in(arena, name, keys["password"], ADDRESS)).person for name in names]


async def portrait(arena, keys):
    """`keys` is what `stock` returned."""
    ana, beto = await signed_in(arena, keys)
    hands = [(await open_feed(arena, p, keys["unfinished"])).latest.view for p in (ana, beto)]
    profiles = [await get_profile(arena, None, player) for player in keys["players"]]
    shown = {
        "roles": [ana.role, beto.role],
        "session": (await recognise(arena, keys["session"])).person.name,
        "token": (await token_holder(arena, keys["token"])).name,
        "appointments": len(await read_calendar(arena, keys["calendar"])),
        "standings": {slug: (await get_league(arena, slug)).standings for slug in ("bots", "cup")},
        "ladders": {
            variant: {
                rung.player_id: rung.rating for rung in (await get_standings(arena, variant)).items
            }
            for variant in (TRUCO, TUTE)
        },
        "players": [
            {
                "name": profile.name,
                "results": sorted((r.game, r.against, r.played, r.won) for r in profile.results),
                "figures": profile.figures,
                "achievements": {a.name: a.earned_at for a in profile.achievements if a.earned_at},
            }
            for profile in profiles
        ],
        "bot_results": await bot_results(arena, "lince"),
        "bot_faults": (await bot_faults(arena, beto, "lince")).items,
        "room": (await get_table(arena, ana, keys["room"])).phase,
        "chat": await arena.database.read(lambda s: s.exec(select(ChatLineRow.text)).all()),
        "unfinished": [{"cards": view.cards, "legal": view.legal_actions} for view in hands],
    }
    # The first format had none.
    if "series" in keys:
        shown["series"] = await get_series_table(arena, keys["series"], None)
        shown["event"] = (await get_league(arena, "open")).standings
    return msgspec.json.decode(msgspec.json.encode(shown))


async def records(arena, keys):
    """Of every finished match, as the bot's owner sees them."""
    _, beto = await signed_in(arena, keys)
    finished = select(MatchRow.public_id).where(MatchRow.finished_at.is_not(None))
    ids = await arena.database.read(lambda s: s.exec(finished.order_by(MatchRow.id)).all())
    return [await get_record(arena, match_id, beto) for match_id in ids]
