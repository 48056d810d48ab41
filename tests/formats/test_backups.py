import asyncio
import contextlib
import gzip
import os
import resource
import shlex
import shutil
import sqlite3
import threading
from pathlib import Path

import pytest
from sqlmodel import select

from arena.operations.restoring import restore
from arena.store import backing_up, backup_format, migrating, restoring
from arena.store.embedded import FILE_NAME
from arena.store.tables import METADATA, BotRow, ListenerRow, PlayerRow, ProcessRow
from tests.documents import commands
from tests.formats.stores import flag, rows_in, written


def run_sql(path, script):
    with contextlib.closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def resealed(stocked, tmp_path, script):
    path = shutil.copyfile(stocked.backup, tmp_path / "changed")
    run_sql(path, script)
    backup_format.seal(path)
    return path


def add_transient_rows(session):
    process = {"host": "here", "pid": 1, "serves_site": True, "runs_matches": True}
    session.add(ProcessRow(id="one", started_at=0, seen_at=0, **process))
    session.add(ListenerRow(table_id=1, player_id=1, seen_at=0))
    session.exec(select(BotRow)).one().relay = "127.0.0.1:1"


def test_every_row_goes_to_postgresql_and_back_but_those_of_processes(
    arena, copied, postgres_url, tmp_path
):
    original = rows_in(copied)
    assert sum(map(bool, original.values())) >= 25
    for source, target in ((copied, postgres_url), (postgres_url, tmp_path / "back")):
        written(source, add_transient_rows)
        assert arena("backup", "copy", "--overwrite", *flag(source)).status == 0
        with backup_format.connected(tmp_path / "copy") as backup:
            assert backup.exec_driver_sql("SELECT * FROM process, listener").all() == []
        assert arena("restore", "copy", *flag(target)).status == 0
        assert rows_in(target) == original


def test_new_rows_get_new_keys_after_a_restore(stocked, postgres_url):
    asyncio.run(restore(postgres_url, stocked.backup))

    def check(session):
        run = session.connection().exec_driver_sql
        serial = [t for t in METADATA.tables.values() if t.autoincrement_column is not None]
        for table in serial:
            name, key = f'"{table.name}"', table.autoincrement_column.name
            following = f"nextval(pg_get_serial_sequence('{name}', '{key}'))"
            assert run(f"SELECT {following} - coalesce(max({key}), 0) FROM {name}").scalar() == 1
        return len(serial)

    assert written(postgres_url, check) > 10


def test_nothing_that_is_kept_refers_to_what_is_not():
    transient = {METADATA.tables[name] for name in backup_format.TRANSIENT_TABLES}
    kept = set(METADATA.tables.values()) - transient
    assert not {key.column.table for table in kept for key in table.foreign_keys} & transient


def test_a_backup_of_postgresql_is_of_one_moment(arena, stocked, postgres_url, monkeypatch):
    arena("restore", stocked.backup, *flag(postgres_url))
    before, upgrade = rows_in(postgres_url), backing_up.command.upgrade

    def write_meanwhile(*arguments):
        monkeypatch.setattr(backing_up.command, "upgrade", upgrade)
        written(postgres_url, lambda s: s.add(PlayerRow(public_id="x", kind="person", name="X")))
        upgrade(*arguments)

    monkeypatch.setattr(backing_up.command, "upgrade", write_meanwhile)
    arena("backup", "copy", *flag(postgres_url))
    arena("restore", "copy", "--data", "back")
    assert rows_in(Path("back")) == before != rows_in(postgres_url)


def test_a_backup_of_sqlite_has_what_is_committed_and_waits_for_no_writer(arena, copied):
    with contextlib.closing(sqlite3.connect(copied / FILE_NAME, isolation_level=None)) as server:
        adding = "INSERT INTO player (public_id, kind, name) VALUES ('{0}', 'person', '{0}');"
        server.executescript(f"{adding.format('kept')} BEGIN; {adding.format('not yet')}")
        assert arena("backup", "copy", "--data", copied).status == 0
    arena("restore", "copy", "--data", "back")
    names = {name for *_, name in rows_in(Path("back"))["player"]}
    assert "kept" in names and "not yet" not in names


def test_a_backup_is_private_and_replaces_only_a_backup_when_told_to(arena, copied, tmp_path):
    def back_up(*arguments):
        return arena("backup", *arguments, "--data", copied)

    assert back_up("copy").status == 0
    first = os.stat("copy")  # noqa: PTH116
    assert first.st_mode & 0o777 == 0o600
    assert "give --overwrite" in back_up("copy").refusal()
    assert back_up("copy", "--overwrite").status == 0
    assert Path("copy").stat().st_ino != first.st_ino
    Path("notes").write_text("mine")
    for path in ("notes", copied / FILE_NAME, os.devnull):
        assert "is not a backup" in back_up(path, "--overwrite").refusal()
    assert "this is a folder" in back_up(copied).refusal()
    assert "No such file or directory" in back_up("nowhere/copy").refusal()
    assert "name a file" in back_up("-").refusal()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["copied", "copy", "notes"]


@contextlib.contextmanager
def files_limited_to(size):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_without_room_the_earlier_backup_stays_and_no_part_is_left(arena, stocked, store, tmp_path):
    arena("restore", stocked.backup, *flag(store))
    (folder := tmp_path / "backups").mkdir()
    earlier = shutil.copyfile(stocked.backup, folder / "copy")
    with files_limited_to(100_000):
        ran = arena("backup", earlier, "--overwrite", *flag(store))
    assert f"{earlier}: no backup of {store} was made: " in ran.refusal()
    assert list(folder.iterdir()) == [earlier]
    assert earlier.read_bytes() == stocked.backup.read_bytes()


def test_a_damaged_store_is_still_copied_with_a_warning(arena, copied):
    run_sql(copied / FILE_NAME, "DELETE FROM ladder")
    ran = arena("backup", "copy", "--data", copied)
    assert ran.status == 1 and "whose ladder is missing" in ran.err
    assert backup_format.is_backup(Path("copy"))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda whole: b"", "the file is empty"),
        (lambda whole: whole[:10], "cut short, at 10 bytes"),
        (lambda whole: whole[:8192], "cut short: it has 8,192 of its"),
        (lambda whole: whole[:-1], "cut short"),
        (lambda whole: whole + b"\n", "checksum is wrong"),
        (lambda whole: whole.replace(b"lince", b"tigre"), "checksum is wrong"),
        # Past the header, where a chance line feed in the sum would also shift the backup's mark.
        (lambda whole: whole[:100] + whole[100:].replace(b"\n", b"\r\n"), "checksum is wrong"),
        (lambda whole: whole[:16] + b"\0\3" + whole[18:], "cannot read the backup"),
        (lambda whole: gzip.compress(whole, 1), "compressed; unpack it first"),
        (lambda whole: b'{"variant": "truco-2p-15"}\n', "not a backup that `arena backup` wrote"),
    ],
)
def test_a_wrong_file_is_refused_before_any_store_is_made(arena, stocked, change, words):
    Path("file").write_bytes(change(stocked.backup.read_bytes()))
    assert words in arena("restore", "file", "--data", "new").refusal()
    assert not Path("new").exists()


def test_other_things_than_this_versions_backups_are_refused(arena, stocked, tmp_path):
    os.mkfifo("pipe")
    newer = resealed(stocked, tmp_path, "UPDATE alembic_version SET version_num = '9999'")
    for path, words in {
        newer: "a newer Naipes Arena wrote this backup",
        stocked.folder / FILE_NAME: "an SQLite database, but not a backup",
        stocked.folder: "this is a folder",
        "pipe": "this is a pipe",
        "absent": "No such file",
    }.items():
        assert words in arena("restore", path, "--data", "new").refusal()


def test_a_store_with_anything_in_it_is_refused(arena, stocked, store):
    written(store, lambda session: session.add(PlayerRow(public_id="x", kind="person", name="X")))
    before = rows_in(store)
    assert "is not empty" in arena("restore", stocked.backup, *flag(store)).refusal()
    assert rows_in(store) == before


def test_a_restore_that_fails_late_keeps_nothing_and_can_be_repeated(
    arena, stocked, store, tmp_path
):
    broken = resealed(stocked, tmp_path, "UPDATE seat SET player_id = 999 WHERE match_id = 9")
    assert "nothing was restored: table seat" in arena("restore", broken, *flag(store)).refusal()
    assert not any(rows_in(store).values())
    assert arena("restore", stocked.backup, *flag(store)).status == 0


def test_an_interrupted_restore_keeps_nothing(stocked, store, monkeypatch):
    batches, begun = restoring._batches, threading.Event()

    def held_up(backup, table, is_wanted):
        while table.name == "seat" and is_wanted():
            begun.set()
        return batches(backup, table, is_wanted)

    async def interrupt():
        task = asyncio.create_task(restore(store, stocked.backup))
        await asyncio.to_thread(begun.wait)
        task.cancel()
        await asyncio.wait([task])

    monkeypatch.setattr(restoring, "_batches", held_up)
    asyncio.run(interrupt())
    assert not any(rows_in(store).values())


@pytest.mark.slow
def test_a_later_version_copies_a_store_as_it_is_and_migrates_it_on_restoring(
    arena, stocked, store, tmp_path, monkeypatch
):
    arena("restore", stocked.backup, *flag(store))
    before = rows_in(store)
    with backup_format.connected(stocked.backup) as backup:
        present = backup_format.known_revisions(backup)[0]
    scripts = tmp_path / "later" / "migrations"
    shutil.copytree(Path(migrating.__file__).with_name("migrations"), scripts)
    (scripts / "versions" / "later.py").write_text(
        f"from alembic import op\nrevision, down_revision = 'later', {present!r}\n"
        "def upgrade(): op.execute(\"UPDATE player SET name = 'Anita' WHERE name = 'Ana'\")\n"
    )
    with monkeypatch.context() as later:
        later.setattr(migrating, "__file__", str(scripts.with_name("migrating.py")))
        assert arena("backup", "copy", *flag(store)).status == 0
        assert arena("restore", "copy", "--data", "upgraded").status == 0
        assert "Anita" in {name for *_, name in rows_in(Path("upgraded"))["player"]}
    assert rows_in(store) == before
    assert arena("restore", "copy", "--data", "rolled-back").status == 0
    assert rows_in(Path("rolled-back")) == before


def test_the_documented_commands_work(arena, copied, postgres_url):
    copied.rename("arena-data")
    _serve, _export, _site, _worker, *backups = commands("operating.md")
    assert backups
    for line in backups:
        program, *arguments = shlex.split(line.replace("$URL", postgres_url.text))
        assert program == "arena" and arena(*arguments).status == 0, line
