"""A match with a clock that is only a number, a log that is a list, and scripted seats."""

from random import Random

from arena.games import get_variant
from arena.protocol.messages import Description
from arena.referee.loop import run_match
from arena.referee.match import Entry, Match, Player
from arena.referee.ports import Answer, BotSeat, PersonSeat

SEED = bytes(range(32))
EPOCH_MS = 1_800_000_000_000


def first_legal(turn):
    return turn.legal_actions[0]


def always_late(turn):
    return Answer(fault="late", note="no answer in time")


class ScriptedBot:
    """`choose` returns an action or an `Answer`."""

    recalls = False

    def __init__(self, choose=first_legal, listens=True):
        self.choose, self.listens = choose, listens
        self.turns, self.notices, self.urgent = [], [], set()

    async def wake(self):
        return Description()

    async def decide(self, turn, *, urgent=False):
        self.turns.append(turn)
        self.urgent.add(urgent)
        choice = self.choose(turn)
        return choice if isinstance(choice, Answer) else Answer(choice)

    def notify(self, notice):
        self.notices.append(notice)


def bot_seat(choose=first_legal, listens=True):
    return BotSeat(ScriptedBot(choose, listens), 2)


def erratic(turn):
    """Plays at random, and is sometimes late, though never twice in a hand."""
    rng = Random(turn.luck)
    if turn.seat not in turn.view.actors and rng.random() < 0.3:
        return always_late(turn)
    return Answer(rng.choice(turn.legal_actions), note="a hunch")


class Scene:
    """The clock and the log of one match. Waiting on the log is what makes time pass."""

    def __init__(self, variant, seats, seed=SEED):
        self.variant, self.seats, self.seed = get_variant(variant), seats, seed
        self.players = [
            Player(
                id=f"id-{number}",
                name=f"name-{number}",
                kind="person" if isinstance(seat, PersonSeat) else "bot",
                luck=number,
            )
            for number, seat in enumerate(seats)
        ]
        self.entries, self.events = [], []
        self.elapsed_ms = 0
        self.before_append = lambda entry: None

    def rebuilt(self):
        return Match("m1", self.variant, self.seed, self.players, self.entries)

    async def run(self):
        """Play on from the log, as a new runner would."""
        self.match = self.rebuilt()
        return await run_match(self.match, self.seats, self, self)

    def at(self, seconds, event):
        self.events = sorted([*self.events, (seconds * 1000, event)], key=lambda item: item[0])

    def write(self, kind, seat, action=None):
        """Append an entry as another process would."""
        self.entries.append(Entry(len(self.entries) + 1, kind, seat, self.now_ms(), action))

    def move(self):
        state = self.rebuilt().state
        self.write("action", state.to_act, state.legal_actions()[0])

    def seconds_of(self, *, kind="action", fault=None):
        return [
            (entry.at_ms - EPOCH_MS) / 1000
            for entry in self.entries
            if (entry.kind, entry.fault) == (kind, fault)
        ]

    def now_ms(self):
        return EPOCH_MS + self.elapsed_ms

    async def sleep(self, seconds):
        self.elapsed_ms += round(seconds * 1000)

    async def append(self, entry):
        self.before_append(entry)
        if entry.number <= len(self.entries):
            return False
        self.entries.append(entry)
        return True

    async def entries_after(self, number, wait_seconds=0):
        until = self.elapsed_ms + round(wait_seconds * 1000)
        while len(self.entries) == number and self.events and self.events[0][0] <= until:
            due, event = self.events.pop(0)
            self.elapsed_ms = max(self.elapsed_ms, due)
            event()
        if len(self.entries) == number:
            self.elapsed_ms = until
        return self.entries[number:]

    async def clock_restart_ms(self):
        return 0
