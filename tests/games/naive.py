"""A second implementation of one hand of each game, slow and literal, sharing no engine code.

A hand is a generator: it yields (seat, legal actions, default action) and is sent the action.
"""

from contextlib import suppress

from arena.games import Deal

SUITS = "oceb"
DECK = [f"{rank}{suit}" for suit in SUITS for rank in (1, 2, 3, 4, 5, 6, 7, 10, 11, 12)]
ENVIDOS = ["envido", "real-envido", "falta-envido"]
LADDER = ["truco", "retruco", "vale-cuatro"]
TRUCO_ORDER = ["1e", "1b", "7e", "7o", 3, 2, 1, 12, 11, 10, 7, 6, 5, 4]
SENAS = {"1e": "1e", "1b": "1b", "7e": "7e", "7o": "7o", 3: "tres", 2: "dos", 1: "falso"}
TUTE_ORDER = [1, 3, 12, 11, 10, 7, 6, 5, 4, 2]
TUTE_POINTS = {1: 11, 3: 10, 12: 4, 11: 3, 10: 2}


def rank(card):
    return int(card[:-1])


def truco_power(card):
    return -TRUCO_ORDER.index(card if card in TRUCO_ORDER else rank(card))


def pips(card):
    return rank(card) if rank(card) <= 7 else 0


def best_count(cards):
    """The envido count, and the cards that make it."""
    ways = [(pips(card), [card]) for card in cards]
    ways += [
        (20 + pips(a) + pips(b), [a, b])
        for at, a in enumerate(cards)
        for b in cards[at + 1 :]
        if a[-1] == b[-1]
    ]
    return max(ways, key=lambda way: way[0])


def senas(cards):
    ordered = sorted(cards, key=truco_power, reverse=True)
    made = [sena for card in ordered if (sena := SENAS.get(card, SENAS.get(rank(card))))]
    return (made or ["ciego"]) + ["tanto"] * (best_count(cards)[0] >= 27)


class PicaPica(Deal, frozen=True):
    """A deal that the hands before it make pica-pica, so that it can be played without them."""


def marked(variant, score, deal, deal_before):
    follows_round_hand = deal_before is not None and not isinstance(deal_before, PicaPica)
    if "-6p-" in variant and follows_round_hand and 5 <= max(score) <= 24:
        return PicaPica(deal.first, deal.cards)
    return deal


class HandOver(Exception):
    pass


class Hand:
    """`question` is the pending (seat, legal, default), or None once the hand is over."""

    def __init__(self, variant, score, deal):
        self.options = variant.split("-")
        self.players, self.target = int(self.options[1][0]), int(self.options[2])
        self.score, self.deal = list(score), deal
        self.dealt = [sorted(cards, key=DECK.index) for cards in deal.cards]
        self.held = [list(cards) for cards in self.dealt]
        self.drawn = [[] for _ in self.held]
        self.shown = set()
        self.said, self.flor, self.points, self.takers = [], [], [], []
        self._moves = self._until_over()
        self.question = next(self._moves)

    def act(self, action):
        self.question = self._moves.send(action)

    def known_to(self, seat):
        """All that the rules let a seat know, besides the actions."""
        asked = self.question and self.question[0]
        public = asked, self.score, self.shown, self.said, self.flor, self.points, self.takers
        return public if seat is None else (public, self.dealt[seat], self.drawn[seat])

    def _until_over(self):
        with suppress(HandOver):
            yield from self.play()
        self.finish()
        yield None

    def finish(self):
        pass

    def side(self, seat):
        return seat % len(self.score)

    def round_from(self, seat):
        return [(seat + step) % self.players for step in range(self.players)]

    def award(self, side, points, *, ends_hand):
        self.score[side] = min(self.target, self.score[side] + points)
        if ends_hand or self.score[side] == self.target:
            raise HandOver


class Truco(Hand):
    def play(self):
        self.earlier, self.is_duel = [], isinstance(self.deal, PicaPica)
        if not self.is_duel:
            yield from self.contest(self.round_from(self.deal.first))
        for mano in self.round_from(self.deal.first)[:3]:
            self.earlier.append((self.said, self.flor))
            self.said, self.flor, self.takers = [], [], []
            with suppress(HandOver):
                yield from self.contest([mano, (mano + 3) % 6])
            self.finish()
            if self.target in self.score:
                return

    def senas_to(self, seat):
        if seat is None or self.is_duel or "senas" not in self.options:
            return []
        return [(p, sena) for p in self.round_from(seat)[2::2] for sena in senas(self.dealt[p])]

    def known_to(self, seat):
        return super().known_to(seat), self.earlier, self.senas_to(seat)

    def seats_from(self, seat):
        at = self.order.index(seat)
        return self.order[at:] + self.order[:at]

    def contest(self, order):
        self.worth, self.may_raise, self.to_show, self.order = 1, (0, 1), [], order
        if "flor" in self.options:
            self.flor = [s for s in self.order if len({card[-1] for card in self.dealt[s]}) == 1]
        self.envido_possible = not self.flor
        if self.flor:
            self.settle_flor()
        leader, results = order[0], []
        while True:
            table = {}
            for seat in self.seats_from(leader):
                table[seat] = truco_power((yield from self.turn(seat)))
            self.envido_possible = False
            top = [seat for seat in table if table[seat] == max(table.values())]
            tied = len({seat % 2 for seat in top}) == 2
            leader = order[0] if tied else top[0]
            results.append(None if tied else leader % 2)
            self.takers.append(-1 if tied else leader)
            if (side := self.decided(results)) is not None:
                self.award(side, self.worth, ends_hand=True)

    def decided(self, results):
        for side in (0, 1):
            if results.count(side) == 2:
                return side
        if results[0] is None:
            if results == [None] * 3:
                return self.order[0] % 2
            return results[-1]
        return results[0] if None in results else None

    def turn(self, seat):
        following = self.seats_from(seat)[1]
        while True:
            legal = list(self.held[seat])
            if self.envido_possible and self.worth == 1:
                legal += ENVIDOS
            if seat % 2 in self.may_raise and self.worth < 4:
                legal.append(LADDER[self.worth - 1])
            action = yield seat, [*legal, "mazo"], min(self.held[seat], key=truco_power)
            if action == "mazo":
                self.award(following % 2, self.worth, ends_hand=True)
            elif action in ENVIDOS:
                yield from self.envido([action], seat, following)
            elif action in LADDER:
                yield from self.truco(seat, following)
            else:
                self.held[seat].remove(action)
                return action

    def ask(self, seat, raises, passed=0):
        paso = ["paso"] if passed < {2: 0, 4: 1, 6: 2}[len(self.order)] else []
        action = yield seat, ["quiero", "no-quiero", *paso, *raises], "no-quiero"
        if action == "paso":
            return (yield from self.ask(self.seats_from(seat)[2], raises, passed + 1))
        return seat, action, passed

    def truco(self, caller, asked):
        higher = LADDER[self.worth : self.worth + 1]
        envidos = ENVIDOS if self.envido_possible and self.worth == 1 else []
        asked, action, passed = yield from self.ask(asked, envidos + higher)
        if action in ENVIDOS:
            yield from self.envido([action], asked, caller)
            asked, action, _ = yield from self.ask(asked, higher, passed)
        if action == "no-quiero":
            self.award(caller % 2, self.worth, ends_hand=True)
        self.worth += 1
        self.may_raise = (asked % 2,)
        if action != "quiero":
            yield from self.truco(asked, caller)

    def envido(self, chain, caller, asked):
        self.envido_possible = False
        raises = []
        if "falta-envido" not in chain:
            if "real-envido" not in chain:
                raises = ["envido"] * (len(chain) < 2) + ["real-envido"]
            raises.append("falta-envido")
        asked, action, _ = yield from self.ask(asked, raises)
        if action in ENVIDOS:
            yield from self.envido([*chain, action], asked, caller)
            return
        counted = chain if action == "quiero" else chain[:-1]
        worth = max(1, 2 * counted.count("envido") + 3 * counted.count("real-envido"))
        if "falta-envido" in counted:
            worth = 6 if self.is_duel else self.target - max(self.score)
        winner = caller
        if action == "quiero":
            counts = {seat: best_count(self.dealt[seat])[0] for seat in self.order}
            winner = max(counts, key=counts.get)
            self.to_show = best_count(self.dealt[self.declare(counts)])[1]
        self.award(winner % 2, worth, ends_hand=False)

    def settle_flor(self):
        counts = {seat: 20 + sum(map(pips, self.dealt[seat])) for seat in self.flor}
        if len({seat % 2 for seat in counts}) == 2:
            self.declare(counts)
        self.to_show = [card for seat in counts for card in self.dealt[seat]]
        self.award(max(counts, key=counts.get) % 2, 3 * len(counts), ends_hand=False)

    def declare(self, counts):
        ranking = sorted(counts, key=lambda seat: -counts[seat])
        ahead, *silent = counts
        self.said = [(ahead, counts[ahead])]
        while any(seat % 2 != ahead % 2 for seat in silent):
            seat = next(seat for seat in silent if seat % 2 != ahead % 2)
            silent.remove(seat)
            if ranking.index(seat) < ranking.index(ahead):
                ahead = seat
                self.said.append((seat, counts[seat]))
            else:
                self.said.append((seat, -1))
        return ahead

    def finish(self):
        self.shown.update(self.to_show)


class Tute(Hand):
    def play(self):
        self.trump, self.face_up = self.deal.shown[-1], self.deal.shown
        self.stock, self.sung = list(self.deal.stock), []
        self.points = [0] * len(self.score)
        self.shown.add(self.deal.shown)
        leader = self.deal.first
        while self.held[leader]:
            table = {leader: (yield from self.lead(leader))}
            for seat in self.round_from(leader)[1:]:
                table[seat] = yield from self.choose(seat, self.allowed(seat, table), [])
            leader = self.winning_seat(table)
            self.takers.append(leader)
            self.points[self.side(leader)] += sum(
                TUTE_POINTS.get(rank(card), 0) for card in table.values()
            )
            if self.players == 2 and len(self.takers) <= 12:
                for seat in (leader, 1 - leader):
                    self.drawn[seat].append(self.stock.pop(0) if self.stock else self.face_up)
                    self.take(seat, self.drawn[seat][-1])
        self.points[self.side(leader)] += 10
        for seat in reversed(self.takers):
            if self.points[self.side(seat)] == max(self.points):
                self.award(self.side(seat), 1, ends_hand=True)

    def take(self, seat, card):
        self.held[seat] = sorted([*self.held[seat], card], key=DECK.index)

    def choose(self, seat, cards, words):
        def cheapness(card):
            weakness = -TUTE_ORDER.index(rank(card))
            return TUTE_POINTS.get(rank(card), 0), card[-1] == self.trump, weakness

        action = yield seat, [*cards, *words], min(cards, key=cheapness)
        if action in cards:
            self.held[seat].remove(action)
        return action

    def lead(self, seat):
        may_declare = bool(self.takers)
        while True:
            held, words = self.held[seat], []
            fours = [n for n in (12, 11) if all(f"{n}{suit}" in held for suit in SUITS)]
            if may_declare:
                pairs = [suit for suit in SUITS if f"11{suit}" in held and f"12{suit}" in held]
                words += [f"cante-{suit}" for suit in pairs if suit not in self.sung]
                words += ["tute"] * bool(fours)
            small = f"{2 if rank(self.face_up) in (4, 5, 6) else 7}{self.trump}"
            swappable = rank(self.face_up) not in (2, 7) and small in held
            if self.players == 2 and 1 <= len(self.takers) <= 11 and swappable:
                words.append("cambio")
            action = yield from self.choose(seat, held, words)
            if action == "tute":
                self.shown.update(f"{fours[0]}{suit}" for suit in SUITS)
                self.award(self.side(seat), 1, ends_hand=True)
            elif action == "cambio":
                held.remove(small)
                self.take(seat, self.face_up)
                self.face_up = small
                self.shown.add(small)
            elif action in words:
                suit, may_declare = action[-1], False
                self.sung.append(suit)
                self.shown.update((f"11{suit}", f"12{suit}"))
                self.points[self.side(seat)] += 40 if suit == self.trump else 20
            else:
                return action

    def winning_seat(self, table):
        led = next(iter(table.values()))[-1]
        suit = self.trump if any(card[-1] == self.trump for card in table.values()) else led
        seats = [seat for seat in table if table[seat][-1] == suit]
        return min(seats, key=lambda seat: TUTE_ORDER.index(rank(table[seat])))

    def allowed(self, seat, table):
        held = self.held[seat]
        if self.players == 2 and len(self.takers) < 12:
            return held
        led = next(iter(table.values()))[-1]
        in_suit = [card for card in held if card[-1] == led]
        if "relaxed" in self.options and self.side(self.winning_seat(table)) == self.side(seat):
            return in_suit or held
        winners = [card for card in held if self.winning_seat({**table, seat: card}) == seat]
        if in_suit:
            return [card for card in in_suit if card in winners] or in_suit
        return winners or held


class Brisca(Tute):
    """Of Tute it keeps the winner of a trick and the default action."""

    def play(self):
        self.trump, self.face_up = self.deal.shown[-1], self.deal.shown
        self.stock, self.stock_is_drawn = list(self.deal.stock), False
        self.points = [0] * len(self.score)
        self.shown.add(self.deal.shown)
        leader = self.deal.first
        while self.held[leader]:
            table = {}
            for seat in self.round_from(leader):
                table[seat] = yield from self.turn(seat)
            leader = self.winning_seat(table)
            self.takers.append(leader)
            self.points[self.side(leader)] += sum(
                TUTE_POINTS.get(rank(card), 0) for card in table.values()
            )
            for seat in [] if self.stock_is_drawn else self.round_from(leader):
                self.stock_is_drawn = not self.stock
                self.drawn[seat].append(self.stock.pop(0) if self.stock else self.face_up)
                self.take(seat, self.drawn[seat][-1])
        best = [side for side, points in enumerate(self.points) if points == max(self.points)]
        if len(best) > 1:
            raise HandOver
        self.award(best[0], 1, ends_hand=True)

    def turn(self, seat):
        while True:
            small = f"{2 if rank(self.face_up) in (7, 6, 5, 4) else 7}{self.trump}"
            may_swap = (
                not self.stock_is_drawn
                and rank(self.face_up) != 2
                and small in self.held[seat]
                and self.side(seat) in map(self.side, self.takers)
            )
            action = yield from self.choose(seat, self.held[seat], ["cambio"] * may_swap)
            if action != "cambio":
                return action
            self.held[seat].remove(small)
            self.take(seat, self.face_up)
            self.face_up = small
            self.shown.add(small)

    def partners_cards(self, seat):
        return self.held[(seat + 2) % 4] if self.players == 4 and self.stock_is_drawn else []

    def known_to(self, seat):
        known = super().known_to(seat)
        return known if seat is None else (known, self.partners_cards(seat))


def begin(variant, score, deal):
    if variant.startswith("brisca"):
        return Brisca(variant, score, deal)
    return (Truco if variant.startswith("truco") else Tute)(variant, score, deal)
