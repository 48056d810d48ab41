"""Two ways to one thread, so that a move is not stored behind a whole round's deals."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

T = TypeVar("T")

_Job = tuple[Future[Any], Callable[[], object]]


class _Lane(Executor):
    def __init__(self, thread: ThreadPoolExecutor, turns: deque[deque[_Job]]) -> None:
        self._thread = thread
        self._turns = turns
        self._waiting: deque[_Job] = deque()
        turns.append(self._waiting)

    def submit(self, work: Callable[..., T], /, *given: Any, **named: Any) -> Future[T]:
        self._waiting.append((done := Future[T](), partial(work, *given, **named)))
        self._thread.submit(self._do_next)
        return done

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._thread.shutdown(wait)

    def _do_next(self) -> None:
        while not self._turns[0]:
            self._turns.rotate()
        done, work = self._turns[0].popleft()
        self._turns.rotate()
        if done.set_running_or_notify_cancel():
            try:
                done.set_result(work())
            except BaseException as error:
                done.set_exception(error)


def two_lanes(name: str) -> tuple[Executor, Executor]:
    """Each keeps its order, and they take turns at the thread."""
    thread, turns = ThreadPoolExecutor(1, thread_name_prefix=name), deque[deque[_Job]]()
    return _Lane(thread, turns), _Lane(thread, turns)
