"""What goes wrong, and when. Each seed has its own mixture, so that no fault hides the others."""

from collections import Counter

_WRITE_FAULTS = {
    "failed before commit": 0.015,
    "interrupted once": 0.015,
    "failed after commit": 0.015,
    "killed before commit": 0.002,
    "killed after commit": 0.002,
}


class Faults:
    def __init__(self, rng, clock, weights):
        self.rng = rng
        self.are_on = False
        self.struck = Counter()
        self.diary = []
        self._clock = clock
        self._weight_choices = weights
        self._weights = {}

    def strikes(self, fault, chance, victim):
        if not self.are_on:
            return False
        if fault not in self._weights:
            self._weights[fault] = self.rng.choice(self._weight_choices)
        if self.rng.random() >= chance * self._weights[fault]:
            return False
        self.struck[fault] += 1
        self.note(f"{victim}: {fault}")
        return True

    def note(self, event):
        self.diary.append(f"{self._clock.monotonic():9.3f} {event}")

    def delay(self):
        """Of one trip to the database, to a bot or to another process."""
        is_slow = self.are_on and self.rng.random() < 0.01
        return self.rng.uniform(0.001, 0.15 if is_slow else 0.02)

    def fate(self, process, is_write):
        """Of one transaction. None if all goes well."""
        if self._clock.monotonic() < process.cut_off_until:
            return "cut off"
        if is_write and self._clock.monotonic() < process.writes_fail_until:
            return "failed before commit"
        chances = _WRITE_FAULTS if is_write else {"failed read": 0.003}
        return next(
            (f for f, chance in chances.items() if self.strikes(f, chance, process.name)), None
        )
