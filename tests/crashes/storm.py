"""A league on two workers while its processes are killed: `python -m tests.crashes.storm`."""

import contextlib
import json
import signal
import tempfile
import time
from collections import Counter
from itertools import cycle, islice
from math import ceil

import click

from tests.commands import league_file
from tests.crashes.cluster import cluster_in, said
from tests.postgres import behind_pgbouncer, running_postgres

BOT = """
import asyncio, os
from arena.sdk import Bot

async def decide(turn):
    if os.path.exists("dawdle"):
        await asyncio.sleep(0.2)
    return turn.legal_actions[turn.luck % len(turn.legal_actions)]

bot = Bot(decide, max_batch=64, max_calls={max_calls})
"""
ENTRANTS, PAIRINGS = 4, 6
BLOWS = ("pause", *["worker"] * 6, "dealer", *["worker"] * 6, "dealer", "postgres")
STUCK_SECONDS = 120

# A worker beats every second, so after this the struck one's jobs can be told from the others'.
_SILENCE_SECONDS = 2
_STRANDED = f"""
    SELECT m.id, m.attempt FROM procrastinate_jobs JOIN match m ON m.id = (args->>'match_key')::int
    JOIN procrastinate_workers w ON w.id = worker_id
    WHERE status = 'doing' AND last_heartbeat < now() - interval '{_SILENCE_SECONDS} s'
"""
_UNFINISHED = "SELECT id, attempt FROM match WHERE finished_at IS NULL"
_BUSY = """
    SELECT DISTINCT worker_id FROM procrastinate_jobs JOIN procrastinate_workers w
    ON w.id = worker_id WHERE status = 'doing' AND last_heartbeat > now() - interval '1.5 s'
"""


class Storm:
    def __init__(self, cluster, postgres, matches, at_once, turn_seconds):
        self.cluster, self.postgres, self.at_once = cluster, postgres, at_once
        self.workers = [self._worker() for _ in range(2)]
        bots = [cluster.bot(BOT.format(max_calls=calls)) for calls in (1, 2)]
        addresses = cycle([said(bot, "Serving") for bot in bots])
        self.matches = ceil(matches / PAIRINGS) * PAIRINGS
        self.file = league_file(
            cluster.folder,
            {f"bot {number}": next(addresses) for number in range(ENTRANTS)},
            matches_per_fixture=self.matches // PAIRINGS,
            turn_seconds=turn_seconds,
        )
        self.dealer = self._dealer()
        self.struck = Counter()
        self._stranded = {}
        self.handovers = []
        """For each worker that was killed or paused, the seconds until all its matches moved on."""

    def strike(self, blow, after_matches=0):
        self._wait(lambda: self._finished() >= after_matches and self._both_workers_are_busy())
        getattr(self, f"_strike_{blow}")()
        self.struck[blow] += 1

    def await_the_end(self):
        self._wait(lambda: self.dealer.poll() is not None)
        self._note_handovers()
        assert self.dealer.returncode == 0, self.dealer.log.read_text()

    def verdict(self):
        def count(query):
            return self.cluster.rows(query)[0][0]

        audit = self.cluster.arena("audit", "--json")
        audit.wait()
        return {
            "matches stored": count("SELECT count(*) FROM match"),
            "played to the end": count("SELECT count(*) FROM match WHERE ended = 'played'"),
            "counted in the standings": count("SELECT sum(won) FROM fixture_side"),
            "faults": count("SELECT count(fault) FROM entry"),
            "audit's differences": json.loads(audit.log.read_text())["difference_count"],
        }

    def clean_verdict(self):
        counted = ("matches stored", "played to the end", "counted in the standings")
        return {**dict.fromkeys(counted, self.matches), "faults": 0, "audit's differences": 0}

    def _strike_worker(self):
        victim = self.workers.pop(0)
        victim.kill()
        self._watch_handover(victim)
        self.workers.append(self._worker())

    def _strike_pause(self):
        self.workers[0].send_signal(signal.SIGSTOP)
        self._watch_handover(self.workers[0])

    def _strike_dealer(self):
        self.dealer.kill()
        self.dealer.wait()
        self.dealer = self._dealer()

    def _strike_postgres(self):
        self.postgres.crash()
        self.postgres.start()

    def _watch_handover(self, victim):
        self._stranded[victim] = time.monotonic(), None

    def _note_handovers(self):
        for victim, (since, held) in list(self._stranded.items()):
            if held is None:
                if time.monotonic() > since + _SILENCE_SECONDS:
                    self._stranded[victim] = since, set(self.cluster.rows(_STRANDED))
            elif held.isdisjoint(self.cluster.rows(_UNFINISHED)):
                del self._stranded[victim]
                if held:
                    self.handovers.append(time.monotonic() - since)
                victim.send_signal(signal.SIGCONT)

    def _worker(self):
        return self.cluster.arena("worker", "--matches-at-once", ceil(self.at_once * 0.75))

    def _dealer(self):
        for worker in self.workers:
            said(worker, "Running matches")
        dealer = self.cluster.arena("league", "run", self.file, "--at-once", self.at_once)
        said(dealer, "dealing to the database's workers")
        return dealer

    def _finished(self):
        return self.cluster.rows("SELECT coalesce(sum(matches_finished), 0) FROM league")[0][0]

    def _both_workers_are_busy(self):
        assert self.dealer.poll() is None, f"the league ended early: {self.dealer.log.read_text()}"
        pids = {pid for (pid,) in self.cluster.rows("SELECT pid FROM process")}
        paused = [victim for victim in self._stranded if victim in self.workers]
        are_up = not paused and all(worker.pid in pids for worker in self.workers)
        return are_up and len(self.cluster.rows(_BUSY)) >= 2

    def _wait(self, is_so):
        finished, since = self._finished(), time.monotonic()
        while not is_so():
            self._note_handovers()
            if (now := self._finished()) != finished:
                finished, since = now, time.monotonic()
            assert time.monotonic() < since + STUCK_SECONDS, f"stuck after {finished} matches"
            time.sleep(0.2)


@click.command()
@click.option("--matches", default=5000, show_default=True)
@click.option("--blows", default=32, show_default=True, help=f"They go: {', '.join(BLOWS)}.")
@click.option(
    "--only", multiple=True, type=click.Choice(sorted(set(BLOWS))), help="In their place."
)
@click.option("--logs", type=click.Path(exists=True), help="Keep the processes' output here.")
@click.option("--pgbouncer", is_flag=True, help="Put every process behind PgBouncer.")
def main(matches, blows, only, logs, pgbouncer):
    with (
        tempfile.TemporaryDirectory() as folder,
        running_postgres(durable=True) as postgres,
        postgres.database() as direct,
        behind_pgbouncer(postgres, direct) if pgbouncer else contextlib.nullcontext(direct) as url,
        cluster_in(logs or folder, url) as cluster,
    ):
        began = time.monotonic()
        storm = Storm(cluster, postgres, matches, at_once=64, turn_seconds=2)
        for number, blow in enumerate(islice(cycle(only or BLOWS), blows), 1):
            storm.strike(blow, after_matches=0.75 * matches * number / blows)
        storm.await_the_end()
        click.echo(f"{storm.matches} matches in {time.monotonic() - began:.0f} s")
        click.echo(f"blows: {dict(storm.struck)}")
        handovers = " ".join(f"{seconds:.1f}" for seconds in sorted(storm.handovers))
        click.echo(f"seconds until a struck worker's matches had all moved on: {handovers}")
        for what, figure in (verdict := storm.verdict()).items():
            click.echo(f"{what}: {figure}")
        raise SystemExit(verdict != storm.clean_verdict())


if __name__ == "__main__":
    main()
