from types import SimpleNamespace

import pytest
from limits import parse

from arena.core import rates
from arena.core.errors import TooMany

TWICE = parse("2 per 100 seconds")


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)
    monkeypatch.setattr(rates, "time", clock)
    return clock


def test_the_window_moves_and_a_refusal_costs_nothing(clock):
    counted = rates.Rates()
    for clock.now in (0, 70):
        counted.spend(TWICE, "knock", "ana")
    with pytest.raises(TooMany, match="in 30 s"):
        counted.spend(TWICE, "knock", "ana")
    counted.spend(TWICE, "knock", "beto")
    counted.spend(TWICE, "ring", "ana")
    clock.now = 100
    counted.check(TWICE, "knock", "ana")
    counted.spend(TWICE, "knock", "ana")
    with pytest.raises(TooMany, match="in 70 s"):
        counted.check(TWICE, "knock", "ana")


def test_those_who_have_gone_are_forgotten(clock):
    counted = rates.Rates()
    for visitor in range(50):
        counted.spend(TWICE, "knock", visitor)
    clock.now = 101
    counted.spend(TWICE, "knock", "ana")
    assert len(counted._uses) == 1
