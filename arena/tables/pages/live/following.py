"""Turning what the store says of a table or a match into the frames that a browser lacks."""

from typing import Protocol

from msgspec import Struct

from arena.core.context import Arena
from arena.core.person import Person
from arena.ladders.results import rating_of_match
from arena.matches.feeds import MatchFeed, open_feed
from arena.profiles.achievements import earned_in
from arena.site.rendering import render
from arena.tables.pages.live.frames import Frame, Framer
from arena.tables.pages.lobby import render_lobby
from arena.tables.views import Table, get_table

_COMPANY_KEEPS_MS = 4000
_ROUND_CLOCK_KEEPS_MS = 15_000


class Seen(Struct, frozen=True):
    """The last moment that a browser was sent."""

    match: str
    index: int


class Follower(Protocol):
    @property
    def topics(self) -> tuple[str, ...]:
        """Where changes are announced, as of the last call of `news`."""

    async def news(self) -> list[Frame]:
        """The frames since the last call. The first call always gives at least one."""


class MatchFollower:
    """A spectator's. It knows nothing of the table that the match may be played at."""

    def __init__(
        self, arena: Arena, viewer: Person | None, match_id: str, seen: Seen | None = None
    ) -> None:
        self._arena = arena
        self._viewer = viewer
        self._match_id = match_id
        self._seen = seen
        self.framer: Framer | None = None

    @property
    def topics(self) -> tuple[str, ...]:
        return (self.framer.feed.topic,) if self.framer else ()

    async def news(self) -> list[Frame]:
        if self.framer is not None:
            return self.framer.frames(await self.framer.feed.advance(may_skip=True), None)
        feed = await open_feed(self._arena, self._viewer, self._match_id, spectating=True)
        self.framer, missed = _resume(Framer(feed, at_table=False), self._seen, None)
        return missed or [self.framer.still(None)]


class TableFollower:
    """Follows a table from its lobby through each of its matches."""

    def __init__(
        self,
        arena: Arena,
        viewer: Person | None,
        table_id: str,
        site_url: str,
        seen: Seen | None = None,
        asked: str | None = None,
    ) -> None:
        self._arena = arena
        self._viewer = viewer
        self._table_id = table_id
        self._site_url = site_url
        self._seen = seen
        self._asked = asked
        self._framer: Framer | None = None
        self._read_at = 0
        self.table: Table | None = None
        self.topics: tuple[str, ...] = ()

    async def news(self) -> list[Frame]:
        frames, framer, table = [], self._framer, self.table
        if framer and table and self._still_holds(table, framer.feed):
            frames = framer.frames(await framer.feed.advance(may_skip=True), table)
            if not framer.feed.is_finished:
                return frames
        frames = await self._with_table_afresh(frames)
        followed = (self.table, self._framer and self._framer.feed)
        self.topics = tuple(each.topic for each in followed if each)
        return frames

    def _still_holds(self, table: Table, feed: MatchFeed) -> bool:
        """Whether, while a match is in play, what was last read of its table will do."""
        if table.kind == "room" and (feed.turn_ms is None or feed.latest.taken_over):
            # With no clock on somebody, the others are told whether they are there.
            return self._arena.clock.now_ms() - self._read_at < _COMPANY_KEEPS_MS
        if table.my_seat is not None and table.fixture and table.fixture.clock_ends_ms:
            return self._arena.clock.now_ms() - self._read_at < _ROUND_CLOCK_KEEPS_MS
        return True

    async def _with_table_afresh(self, frames: list[Frame]) -> list[Frame]:
        # The table is read first: once it says "over", the feed is sure to hold the outcome.
        was, table = self.table, await get_table(self._arena, self._viewer, self._table_id)
        self.table, self._read_at = table, self._arena.clock.now_ms()
        if self._framer is not None:
            if was is not None and (table.phase, table.match_id) != (was.phase, was.match_id):
                self._framer.feed.look_again()
            frames += self._framer.frames(await self._framer.feed.advance(may_skip=True), table)
        if table.phase in ("gathering", "closed") or table.match_id is None:
            self._framer = None
            return frames if table == was else [*frames, self._between_matches(table)]
        if self._framer is None or self._framer.feed.match_id != table.match_id:
            feed = await open_feed(self._arena, self._viewer, table.match_id)
            seen = self._seen if was is None else Seen("", 0)
            self._framer, missed = _resume(Framer(feed, after=self._framer), seen, table)
            frames += missed
        if table.phase == "over" and table != was:
            is_news = bool(frames) or (was is not None and was.phase != "over")
            earned = await earned_in(self._arena, self._viewer, table.match_id)
            is_ranked = table.kind == "ranked"
            rating = await rating_of_match(self._arena, table.match_id) if is_ranked else None
            luck = await self._framer.feed.luck()
            frames.append(self._framer.result(table, earned, rating, luck, is_news=is_news))
        elif not frames and table != was:
            frames.append(self._framer.still(table, self._asked))
        return frames

    def _between_matches(self, table: Table) -> Frame:
        lobby = render_lobby(table, self._site_url) if table.phase == "gathering" else None
        html = render("tables/_between.html", table=table, lobby=lobby)
        return Frame(html=str(html), match="", index=0)


def _resume(framer: Framer, seen: Seen | None, table: Table | None) -> tuple[Framer, list[Frame]]:
    """A new page starts at the present; one that has seen another match, at this one's deal."""
    feed = framer.feed
    last = feed.latest.index
    if seen is not None:
        last = seen.index if seen.match == feed.match_id else -1
    framer.pass_over([moment for moment in feed.earlier if moment.index <= last])
    return framer, framer.frames([moment for moment in feed.earlier if moment.index > last], table)
