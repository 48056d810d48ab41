"""Frames: what a browser shows of one moment. Until the result, they are drawn from views alone."""

from collections import deque
from collections.abc import Sequence
from typing import Any

from markupsafe import Markup
from msgspec import Struct
from msgspec.structs import replace

from arena.competition.round_clock import RoundClock, clock_until
from arena.core.hooks import MatchRating
from arena.games import DECK, get_variant
from arena.matches.feeds import MatchFeed
from arena.matches.moments import Moment
from arena.matches.pages.luck_chart import luck_chart
from arena.matches.pages.seating import addressed_to, names_at
from arena.referee.records import Record
from arena.site.i18n import _, listed
from arena.site.looks import looks_of
from arena.site.names import Names
from arena.site.narration import narrate_ending
from arena.site.rendering import render
from arena.site.table import render_table
from arena.site.wording import card_name, the_card
from arena.tables.pages.live.controls import calls_for, duty_of
from arena.tables.pages.live.history import HandLine, score_sheet
from arena.tables.pages.live.telling import (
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


class Clock(Struct, frozen=True):
    left_ms: int
    turn_ms: int


class Frame(Struct, frozen=True, kw_only=True, omit_defaults=True):
    html: str
    """One element, `#live`."""
    match: str | None = None
    index: int | None = None
    """With `match`, the place from which a new connection carries on."""
    say: str = ""
    """For a screen reader."""
    sound: str | None = None
    hold_ms: int = 0
    my_turn: bool = False
    clock: Clock | None = None


class Framer:
    """Draws the moments of one feed, in order."""

    def __init__(self, feed: MatchFeed) -> None:
        self.feed = feed
        self.names = names_at(feed)
        self._plates = plates_at(self.names, feed.seat)
        self._addressed = addressed_to(self.names, feed.seat)
        self._recent: deque[list[str]] = deque(maxlen=_RECENT_MOMENTS)
        self._hands: list[HandLine] = []
        self._sheet = Markup()
        self._resumed_at = feed.resumed_at

    def pass_over(self, moments: Sequence[Moment]) -> None:
        """Note moments that get no frame, so that the latest moves still list them."""
        self._recent += (
            sentences_of(moment, self._names_in(moment)) for moment in moments[-_RECENT_MOMENTS:]
        )

    def frames(self, moments: Sequence[Moment], table: Table | None) -> list[Frame]:
        """With no moments, one frame if the clock has been started afresh."""
        was, self._resumed_at = self._resumed_at, self.feed.resumed_at
        if not moments and was != self._resumed_at and self.feed.time_left_ms() is not None:
            return [self.still(table)]
        self.pass_over(moments[:-MAX_FRAMES])
        return [self._told(moment, table) for moment in moments[-MAX_FRAMES:]]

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
        luck = luck_chart(record, self._names_in(moment), side) if record and places else None
        details = {"earned": earned, "rating": rating, "luck": luck}
        frame = self._frame(moment, table, result=result | details)
        if not is_news:
            return frame
        return replace(frame, say=f"{headline} {ending}", sound="defeat" if won is False else "win")

    def _names_in(self, moment: Moment) -> Names:
        """A match that the computer finished for the reader does not go to "you"."""
        is_given_up = moment.outcome is not None and self.feed.seat in moment.taken_over
        return self.names if is_given_up else self._addressed

    def _told(self, moment: Moment, table: Table | None) -> Frame:
        self.pass_over([moment])
        frame, beat = self._frame(moment, table), beat_of(moment)
        said = [*self._recent[-1], *_cards_received(moment)]
        if moment.timed_out:
            warnings = missed_turns(moment, self.feed, self._addressed)
            said += [warning for warning in warnings if warning not in said]
        if frame.my_turn:
            said += [_("Your turn."), duty_of(moment.view) or ""]
        return replace(frame, say=" ".join(said).strip(), sound=beat.sound, hold_ms=beat.hold_ms)

    def _frame(
        self,
        moment: Moment,
        table: Table | None,
        *,
        asked: str | None = None,
        result: dict[str, Any] | None = None,
    ) -> Frame:
        feed, view = self.feed, moment.view
        is_latest = moment is feed.latest
        if not is_latest or moment.outcome is not None or feed.seat in moment.taken_over:
            view = replace(view, legal_actions=())
        left_ms = feed.time_left_ms() if is_latest else None
        clock = None if left_ms is None or feed.turn_ms is None else Clock(left_ms, feed.turn_ms)
        looks = looks_of(view.variant)
        calls, questions = calls_for(view), looks.questions(view)
        self._note_hands(moment)
        context = {
            "moment": moment,
            "view": view,
            "looks": looks,
            "names": self._names_in(moment),
            "plates": self._plates,
            "duty": duty_of(view),
            "sentences": self._recent[-1],
        }
        houses = {seat for seat, kind in enumerate(feed.kinds) if kind == "house"}
        html = render(
            "tables/_match.html" if table else "matches/_live.html",
            **context,
            table=table,
            feed=feed,
            variant=get_variant(view.variant),
            level=feed.names[min(houses)] if houses else None,
            drawing=render_table(
                view,
                self.names,
                playable=feed.seat is not None,
                questions=questions,
                stopped=moment.outcome is not None,
                status=render("tables/_status.html", **context, clock=clock),
                plates=self._plates,
                computers=houses | moment.taken_over,
            ),
            side_bets=[call for call in calls if call.is_side_bet],
            other_calls=[call for call in calls if not call.is_side_bet],
            questions=questions,
            asked=asked if asked in questions else None,
            missed=[
                *time_warning(moment, self.names),
                *missed_turns(moment, feed, self._addressed),
            ],
            round_clock=None if moment.outcome else _round_clock(table, feed),
            last_hand=self._hands[-1] if self._hands and _is_between_hands(moment) else None,
            skippable=beat_of(moment).skippable,
            recent=self._recent,
            sheet=self._sheet,
            result=result,
        )
        return Frame(
            html=str(html),
            match=feed.match_id,
            index=moment.index,
            my_turn=bool(view.legal_actions),
            clock=clock,
        )

    def _note_hands(self, moment: Moment) -> None:
        """The score sheet is drawn once a hand."""
        if self._sheet and len(self._hands) == len(moment.past_hands):
            return
        self._hands = score_sheet(moment.past_hands)
        self._sheet = render(
            "tables/_sheet.html",
            sheet=self._hands,
            variant=get_variant(moment.view.variant),
            own_side=moment.view.side or 0,
            plates=self._plates,
        )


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
