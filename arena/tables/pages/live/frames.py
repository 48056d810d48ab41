"""Frames: what a browser shows of one moment. Until the result, they are drawn from views alone."""

from collections import deque
from collections.abc import Hashable, Mapping, Sequence
from types import SimpleNamespace
from typing import Any

from markupsafe import Markup, escape
from msgspec import Struct, json
from msgspec.structs import replace

from arena.competition.round_clock import RoundClock, clock_until
from arena.core.hooks import MatchRating
from arena.games import DECK, View, get_variant
from arena.matches.feeds import MatchFeed
from arena.matches.moments import Moment
from arena.matches.pages.luck_chart import LuckChart, luck_chart
from arena.matches.pages.seating import addressed_to, names_at
from arena.referee.records import Record
from arena.site.i18n import _, language, listed
from arena.site.looks import looks_of
from arena.site.names import Names
from arena.site.narration import narrate_ending
from arena.site.preferences import preferences
from arena.site.table import TableDrawing
from arena.site.templating.drawing import Drawing, filled_in
from arena.site.wording import card_name, the_card
from arena.tables.pages.live.controls import calls_for, duty_of
from arena.tables.pages.live.history import ScoreSheet
from arena.tables.pages.live.telling import (
    Beat,
    beat_of,
    missed_turns,
    plates_at,
    sentences_of,
    time_warning,
)
from arena.tables.views import Table

MAX_FRAMES = 12
"""A browser that is further behind than this skips the moments before."""
_RECENT_MOMENTS = 8
_GALLERY_FRAMES = 8 * MAX_FRAMES
_CLOCK_SLACK_MS = 500

Sentences = Sequence[str]


class Clock(Struct, frozen=True):
    left_ms: int
    turn_ms: int


class Frame(Struct, frozen=True, kw_only=True, omit_defaults=True):
    html: str
    """One element, `#live`, with marks for its parts."""
    parts: Mapping[str, str] = {}
    """By name. A connection leaves out those that its browser has already."""
    match: str | None = None
    index: int | None = None
    """With `match`, the place from which a new connection carries on."""
    say: str = ""
    """For a screen reader."""
    sound: str | None = None
    hold_ms: int = 0
    my_turn: bool = False
    clock: Clock | None = None

    @property
    def whole(self) -> Markup:
        return filled_in(self.html, self.parts)


class _Shown(Struct, frozen=True):
    sentences: Sentences
    line: Markup
    frame: Frame


class _Gallery(dict[Hashable, _Shown]):
    """The latest frames that any spectator of a match was drawn, for the others."""

    def __init__(self, _log: object) -> None:
        super().__init__()

    def hang(self, key: Hashable, shown: _Shown) -> None:
        self[key] = shown
        if len(self) > _GALLERY_FRAMES:
            del self[next(iter(self))]


class Framer:
    """Draws the moments of one feed, in order."""

    def __init__(self, feed: MatchFeed, *, at_table: bool = True) -> None:
        self.feed = feed
        self.names = names_at(feed)
        self._plates = plates_at(self.names, feed.seat)
        self._addressed = addressed_to(self.names, feed.seat)
        self._houses = frozenset(seat for seat, kind in enumerate(feed.kinds) if kind == "house")
        self._sentences: Sentences = ()
        self._recent: deque[Markup] = deque(maxlen=_RECENT_MOMENTS)
        """The latest first."""
        self._sheet = ScoreSheet(self._plates, feed.latest.view.side or 0)
        self._resumed_at = feed.resumed_at
        self._luck: LuckChart | None = None
        self._parts: dict[str, str] = {}
        self._page = Drawing("tables/_match.html" if at_table else "matches/_live.html", "page")
        self._table = TableDrawing(feed.latest.view.variant)
        self._status = Drawing("tables/_status.html", "status")
        self._controls = Drawing("tables/_controls.html", "controls")
        self._notes = Drawing("tables/_notes.html", "notes")

    def pass_over(self, moments: Sequence[Moment]) -> None:
        """Note moments that get no frame, so that the latest moves still list them."""
        for moment in moments[-_RECENT_MOMENTS:]:
            self._sentences = sentences_of(moment, self._names_in(moment))
            self._recent.appendleft(escape(" ".join(self._sentences)))

    def frames(self, moments: Sequence[Moment], table: Table | None) -> list[Frame]:
        """With no moments, one frame if the clock has been started afresh."""
        was, self._resumed_at = self._resumed_at, self.feed.resumed_at
        if not moments and was != self._resumed_at and self.feed.time_left_ms() is not None:
            return [self.still(table)]
        if len(moments) > MAX_FRAMES:
            self.pass_over(moments[:-MAX_FRAMES])
        tell = self._told_to_spectators if self.feed.seat is None else self._told
        return [tell(moment, table) for moment in moments[-MAX_FRAMES:]]

    def still(self, table: Table | None, asked: str | None = None) -> Frame:
        """The latest moment, in silence. `asked` is a move to ask about before it is made."""
        return self._frame(self.feed.latest, table, asked=asked)

    def result(
        self,
        table: Table,
        earned: Sequence[object],
        rating: MatchRating | None,
        record: Record | None,
        *,
        is_news: bool,
    ) -> Frame:
        """Without the `record`, which a viewer may not be allowed, it says nothing of luck."""
        moment = self.feed.latest
        assert moment.outcome is not None
        is_void = rating is not None and rating.unrated == "void"
        side, places = moment.view.side, None if is_void else moment.outcome.places
        # As in the statistics, a seat that was left to the computer wins nothing for its player.
        gave_up = bool(places) and self.feed.seat in moment.taken_over
        won = None if side is None or not places else places[side] == 1 and not gave_up
        headline = {True: _("You win!"), False: _("You lose"), None: _("The match is over")}[won]
        ending = narrate_ending(moment.outcome, self._addressed)
        if gave_up:
            ending = _("You had left your seat to the computer, so this counts as a loss.")
        result = {"won": won, "gave_up": gave_up, "headline": headline, "ending": ending}
        if record and places and self._luck is None:
            self._luck = luck_chart(record, self._names_in(moment), side)
        luck = self._luck if record and places else None
        details = {"earned": earned, "rating": rating, "luck": luck}
        frame = self._frame(moment, table, result=result | details)
        if not is_news:
            return frame
        return replace(frame, say=f"{headline} {ending}", sound="defeat" if won is False else "win")

    def _names_in(self, moment: Moment) -> Names:
        """A match that the computer finished for the reader does not go to "you"."""
        is_given_up = moment.outcome is not None and self.feed.seat in moment.taken_over
        return self.names if is_given_up else self._addressed

    def _told_to_spectators(self, moment: Moment, table: Table | None) -> Frame:
        """Only the spectators' view is shared, and only by those who would draw it alike."""
        assert moment.view.seat is None
        clock, gallery = self._clock_at(moment), self.feed.shared(_Gallery)
        style = language.get(), preferences.get().deck
        key = (moment.index, clock is None, style, self.names, table and json.encode(table))
        if (shown := gallery.get(key)) is None:
            frame = self._told(moment, table)
            gallery.hang(key, _Shown(self._sentences, self._recent[0], frame))
            return frame
        self._sentences, frame = shown.sentences, shown.frame
        self._recent.appendleft(shown.line)
        if clock and frame.clock and abs(frame.clock.left_ms - clock.left_ms) > _CLOCK_SLACK_MS:
            return replace(frame, clock=clock)
        return frame

    def _told(self, moment: Moment, table: Table | None) -> Frame:
        self.pass_over([moment])
        beat = beat_of(moment)
        frame = self._frame(moment, table, beat=beat)
        said = [*self._sentences, *_cards_received(moment)]
        if moment.timed_out:
            warnings = missed_turns(moment, self.feed, self._addressed)
            said += [warning for warning in warnings if warning not in said]
        if frame.my_turn:
            said += [_("Your turn."), duty_of(moment.view) or ""]
        return replace(frame, say=" ".join(said).strip(), sound=beat.sound, hold_ms=beat.hold_ms)

    def _clock_at(self, moment: Moment) -> Clock | None:
        feed = self.feed
        left_ms = feed.time_left_ms() if moment is feed.latest else None
        return None if left_ms is None or feed.turn_ms is None else Clock(left_ms, feed.turn_ms)

    def _frame(
        self,
        moment: Moment,
        table: Table | None,
        *,
        beat: Beat | None = None,
        asked: str | None = None,
        result: dict[str, Any] | None = None,
    ) -> Frame:
        feed, view, clock = self.feed, moment.view, self._clock_at(moment)
        is_barred = moment.outcome is not None or feed.seat in moment.taken_over
        if view.legal_actions and (is_barred or moment is not feed.latest):
            view = replace(view, legal_actions=())
        self._draw(moment, view, table, clock, beat or beat_of(moment), asked, result)
        return Frame(
            html=str(self._page.mark),
            parts=dict(self._parts),
            match=feed.match_id,
            index=moment.index,
            my_turn=bool(view.legal_actions),
            clock=clock,
        )

    def _draw(
        self,
        moment: Moment,
        view: View,
        table: Table | None,
        clock: Clock | None,
        beat: Beat,
        asked: str | None,
        result: dict[str, Any] | None,
    ) -> None:
        feed, looks, houses = self.feed, looks_of(view.variant), self._houses
        calls, questions = calls_for(view), looks.questions(view)
        offers = [(call, questions.get(call.action)) for call in calls]
        sheet = self._sheet.drawn(moment.past_hands)
        missed = [*time_warning(moment, self.names), *missed_turns(moment, feed, self._addressed)]
        self._table.update(
            self._parts,
            view,
            self.names,
            playable=feed.seat is not None,
            questions=questions,
            stopped=moment.outcome is not None,
            status=self._status.mark,
            plates=self._plates,
            computers=houses | moment.taken_over,
        )
        scene = SimpleNamespace(
            moment=moment,
            view=view,
            looks=looks,
            names=self._names_in(moment),
            plates=self._plates,
            duty=duty_of(view),
            sentences=self._sentences,
            table=table,
            here=table and f"/tables/{table.id}",
            feed=feed,
            seated=feed.seat is not None,
            variant=get_variant(view.variant),
            level=feed.names[min(houses)] if houses else None,
            drawing=self._table.mark,
            controls=self._controls.mark,
            notes=self._notes.mark,
            clock=clock,
            side_bets=tuple(offer for offer in offers if offer[0].is_side_bet),
            other_calls=tuple(offer for offer in offers if not offer[0].is_side_bet),
            questions=questions,
            asked=asked if asked in questions else None,
            missed=missed,
            story=" ".join(each for each in self._sentences if each not in missed),
            short_story=" ".join(each for each in self._sentences[-2:] if each not in missed),
            round_clock=None if moment.outcome else _round_clock(table, feed),
            last_hand=self._sheet.last_hand if _is_between_hands(moment) else None,
            skippable=beat.skippable,
            trick=view.tricks[-1] if view.trick_winners and not looks.keeps_tricks else None,
            recent=tuple(self._recent),
            sheet=sheet,
            result=result,
        )
        for drawing in (self._page, self._status, self._notes):
            drawing.update(self._parts, scene)
        if table is not None:
            self._controls.update(self._parts, scene)


def _round_clock(table: Table | None, feed: MatchFeed) -> RoundClock | None:
    if table is None or table.fixture is None or table.fixture.clock_ends_ms is None:
        return None
    return clock_until(table.fixture.clock_ends_ms, table.fixture.paused_ms, feed.now_ms())


def _is_between_hands(moment: Moment) -> bool:
    """From a hand's end until the reader has played in the next, and so has read about it."""
    view = moment.view
    if view.to_act is None:
        return True
    if moment.outcome is not None:
        return False
    if view.seat is None:
        return not view.trick_winners
    return view.seat not in view.actors


def _cards_received(moment: Moment) -> list[str]:
    """What a player who cannot see the table would otherwise have to go and look for."""
    view = moment.view
    if moment.event == "deal" and view.cards:
        return [_("Your cards: %(cards)s.", cards=listed([card_name(c) for c in view.cards]))]
    if moment.before is None or view.actions[-1] not in DECK:
        return []
    drawn = [card for card in view.cards if card not in moment.before.cards]
    return [_("You draw %(card)s.", card=the_card(card)) for card in drawn]
