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
from arena.games import View, get_variant
from arena.games.cards import DECK_INDEX
from arena.matches.feeds import MatchFeed
from arena.matches.moments import Moment
from arena.matches.pages.luck_chart import LuckChart, chart_of
from arena.matches.pages.seating import addressed_to, names_at
from arena.referee.luck import HandLuck
from arena.site.i18n import _, language, listed
from arena.site.looks import looks_of
from arena.site.names import Names
from arena.site.narration import narrate_ending
from arena.site.preferences import preferences
from arena.site.table import TableDrawing
from arena.site.templating.drawing import Drawing, filled_in
from arena.site.wording import card_name, the_card
from arena.tables.pages.live.controls import duty_of, offers_for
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
_PAGE = "<#page>"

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


class _Canvas:
    """What one reader has been drawn, which can outlast a match."""

    def __init__(self, variant: str, at_table: bool) -> None:
        self.variant = variant
        self.parts: dict[str, str] = {}
        self.page = Drawing("tables/_match.html" if at_table else "matches/_live.html", "page")
        self.table = TableDrawing(variant)
        self.status = Drawing("tables/_status.html", "status")
        self.controls = Drawing("tables/_controls.html", "controls")
        self.notes = Drawing("tables/_notes.html", "notes")
        self.result = Drawing("tables/_result.html", "result")


class Framer:
    """Draws the moments of one feed, in order. It takes the place of the one that it is `after`."""

    def __init__(
        self, feed: MatchFeed, *, at_table: bool = True, after: "Framer | None" = None
    ) -> None:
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
        variant = feed.latest.view.variant
        if after is not None and after._canvas.variant == variant:
            self._canvas: _Canvas = after._canvas
        else:
            self._canvas = _Canvas(variant, at_table)
        self._looks = looks_of(variant)
        self._scene = SimpleNamespace(
            looks=self._looks,
            plates=self._plates,
            feed=feed,
            seated=feed.seat is not None,
            variant=get_variant(variant),
            level=feed.names[min(self._houses)] if self._houses else None,
            drawing=self._canvas.table.mark,
            controls=self._canvas.controls.mark,
            notes=self._canvas.notes.mark,
            result_panel=self._canvas.result.mark,
        )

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
        hands: Sequence[HandLuck],
        *,
        is_news: bool,
    ) -> Frame:
        """With no `hands`, which a viewer may not be allowed, it says nothing of luck."""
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
        if hands and places and self._luck is None:
            self._luck = chart_of(hands, moment.outcome, self._names_in(moment), side)
        luck = self._luck if hands and places else None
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
            html=_PAGE,
            parts=self._canvas.parts.copy(),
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
        feed, looks, canvas, scene = self.feed, self._looks, self._canvas, self._scene
        questions = looks.questions(view) if view.legal_actions else {}
        canvas.table.update(
            canvas.parts,
            view,
            self.names,
            playable=feed.seat is not None,
            questions=questions,
            stopped=moment.outcome is not None,
            status=canvas.status.mark,
            plates=self._plates,
            computers=self._houses | moment.taken_over,
        )
        missed, story = [], self._sentences
        if moment.time_call or moment.missed:
            missed = time_warning(moment, self.names) + missed_turns(moment, feed, self._addressed)
            story = [each for each in story if each not in missed]
        scene.moment, scene.view, scene.table, scene.clock = moment, view, table, clock
        scene.names, scene.here = self._names_in(moment), table and f"/tables/{table.id}"
        scene.duty, scene.questions = duty_of(view), questions
        scene.side_bets, scene.other_calls = offers_for(view, questions)
        scene.asked = asked if asked in questions else None
        scene.sentences, scene.missed, scene.story = self._sentences, missed, story
        scene.round_clock = None if moment.outcome else _round_clock(table, feed)
        scene.sheet = self._sheet.drawn(moment.past_hands)
        scene.last_hand = self._sheet.last_hand if _is_between_hands(moment) else None
        scene.trick = view.tricks[-1] if view.trick_winners and not looks.keeps_tricks else None
        scene.skippable, scene.recent, scene.result = beat.skippable, tuple(self._recent), result
        for drawing in (canvas.page, canvas.status, canvas.notes):
            drawing.update(canvas.parts, scene)
        if table is not None:
            (canvas.result if result else canvas.controls).update(canvas.parts, scene)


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
    if moment.before is None or view.actions[-1] not in DECK_INDEX:
        return []
    drawn = [card for card in view.cards if card not in moment.before.cards]
    return [_("You draw %(card)s.", card=the_card(card)) for card in drawn]
