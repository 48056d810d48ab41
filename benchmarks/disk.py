"""What a finished `truco-2p-15` match takes on disk, indexes included.

python benchmarks/disk.py [--bot SEAT] [--database URL]

`arena league run` plays a league, many matches at once as it always does, and the store's growth is
shared among them. Nothing is vacuumed, so the slack that interleaved writes leave is counted.
"""

import asyncio
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path

import click
from measuring import hardware, report
from sqlalchemy import text
from sqlmodel import Session

from arena.settings import DatabaseUrl, Store
from arena.store.database import Database

ENTRANTS, MATCHES_PER_FIXTURE = 4, 500
MOST_KB = 3

# Bytes by table, each with its indexes.
_SIZES = {
    "sqlite": "SELECT tbl_name, sum(pgsize) FROM dbstat JOIN sqlite_schema USING (name) GROUP BY 1",
    "postgresql": "SELECT relname, pg_total_relation_size(relid) FROM pg_stat_user_tables",
}
_COUNTS = """SELECT (SELECT count(finished_at) FROM "match"), (SELECT count(*) FROM entry)"""


def survey(store: Store) -> tuple[Counter[str], int, int]:
    """Bytes by table, the finished matches, and their entries."""

    def read(session: Session) -> tuple[Counter[str], int, int]:
        connection = session.connection()
        sizes = connection.execute(text(_SIZES[connection.dialect.name])).all()
        return Counter(dict(sizes)), *connection.execute(text(_COUNTS)).one()

    with closing(Database(store)) as database:
        return asyncio.run(database.read(read))


def play_league(folder: Path, store: Store, bot: str) -> None:
    entrants = ", ".join(f'{{name = "bot {n}", bot = "{bot}"}}' for n in range(ENTRANTS))
    league = folder / "league.toml"
    league.write_text(
        f'name = "Disk"\nvariant = "truco-2p-15"\nturn_seconds = 60\n'
        f"matches_per_fixture = {MATCHES_PER_FIXTURE}\nentrants = [{entrants}]\n"
    )
    where = ["--data", str(store)] if isinstance(store, Path) else ["--database", store.text]
    command = [sys.executable, "-m", "arena", "league", "run", str(league), "--json", *where]
    if (ran := subprocess.run(command, capture_output=True, text=True)).returncode:
        sys.exit(ran.stderr)


@click.command(help=__doc__)
@click.option("--bot", default="easy", help="Every entrant. Its play decides a match's length.")
@click.option("--database", help="An empty PostgreSQL database, in place of the embedded store.")
def main(bot: str, database: str | None) -> None:
    print(hardware())
    with tempfile.TemporaryDirectory() as scratch:
        store = DatabaseUrl(database) if database else Path(scratch) / "data"
        before, matches, _ = survey(store)
        if matches:
            sys.exit("The database already holds matches: give an empty one.")
        play_league(Path(scratch), store, bot)
        after, matches, entries = survey(store)
    growth = after - before
    print(f"{matches:,} matches between `{bot}` bots, of {entries / matches:.1f} actions each")
    for table, size in growth.most_common(3):
        report(f"  {table}", size / matches, "bytes")
    sys.exit(0 if report("A match", growth.total() / matches / 1000, "kB", at_most=MOST_KB) else 1)


if __name__ == "__main__":
    main()
