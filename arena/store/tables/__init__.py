"""Every table. Times are milliseconds since 1970 in UTC; integer ids never leave the server."""

# ruff: noqa: F401
# mypy: implicit-reexport

from arena.store.tables.base import METADATA
from arena.store.tables.bots import BotFaultRow, BotResultRow, BotRow
from arena.store.tables.calendars import CalendarRow
from arena.store.tables.card_tables import ChairRow, TableRow, VisitorRow
from arena.store.tables.hand_ins import HandInRow
from arena.store.tables.ladders import (
    LadderRow,
    OwnersDayRow,
    RankedMatchRow,
    RatingChangeRow,
    RatingRow,
    RivalryRow,
    SearchRow,
)
from arena.store.tables.leagues import (
    EntrantPlayerRow,
    EntrantRow,
    FixtureRow,
    FixtureSideRow,
    LeagueEventRow,
    LeagueRow,
    PulseRow,
    ReadyRow,
    UnseenMoveRow,
)
from arena.store.tables.matches import EntryRow, MatchRow, SeatRow, SetAsideRow
from arena.store.tables.people import (
    ApiTokenRow,
    GuessRow,
    OneTimeLinkRow,
    PersonRow,
    SessionRow,
    SwitchRow,
)
from arena.store.tables.players import BotRequestRow, FormerNameRow, PlayerRow
from arena.store.tables.processes import CallTicketRow, ProcessRow
from arena.store.tables.room import AssistantRow, RoomScoreRow, ScoreReportRow
from arena.store.tables.series import SeriesEventRow, SeriesMemberRow, SeriesRow, SeriesSeasonRow
from arena.store.tables.server_key import ServerKeyRow
from arena.store.tables.stages import ByeRow, DrawRow, StageEntrantRow
from arena.store.tables.statistics import AchievementRow, CareerMatchRow, FigureRow, TallyRow
from arena.store.tables.talk import ChatLineRow, ListenerRow, VoiceSignalRow
