"""The log's two formats, and what never gets into either."""

import asyncio
import contextlib
import json
import logging
import secrets
import threading

import httpx
import pytest
from sqlmodel import select

from arena.accounts.api_tokens import create_token
from arena.cli.server.logs import logging_to_stderr
from arena.errors import ArenaError
from arena.games import IllegalAction
from arena.server.opening import open_arena
from arena.store.tables import PlayerRow
from tests.browser import serving_site
from tests.signing_in import PASSWORD, new_account
from tests.tables.at_table import listening

LOG = logging.getLogger("arena.test")
# Named here, since a traceback quotes the line that raised.
HAND, WORDS, SEED = ["1e", "7o", "12b"], "the ace of swords", secrets.token_bytes(32)


@pytest.fixture
def logged(capsys):
    """`with logged() as lines:` fills `lines` as the block ends."""

    @contextlib.contextmanager
    def block(level="debug"):
        lines = []
        with logging_to_stderr(level, "json"):
            yield lines
        lines += map(json.loads, capsys.readouterr().err.splitlines())

    return block


def test_a_line_has_its_time_level_source_and_fields_in_either_format(logged, capsys):
    with logged("info") as lines:
        LOG.debug("too fine")
        logging.getLogger("psycopg").info("a library's chatter")
        LOG.warning("match %s stopped", 7, extra={"seconds": 1.5})
    [line] = lines
    assert line.pop("timestamp").endswith("Z")
    assert line == {
        "event": "match 7 stopped",
        "level": "warning",
        "logger": "arena.test",
        "seconds": 1.5,
    }
    with logging_to_stderr("info", "text"):
        LOG.warning("match %s stopped", 7, extra={"seconds": 1.5})
    words = capsys.readouterr().err.split()[1:]
    assert " ".join(words) == "[warning ] match 7 stopped [arena.test] seconds=1.5"


@pytest.mark.parametrize(
    ("text", "written"),
    [
        (
            "postgresql://arena:p@ss@db:5432/arena: refused",
            "postgresql://***@db:5432/arena: refused",
        ),
        ("host=db password=hunter2 user=arena", "host=db password=*** user=arena"),
        ("null value\nDETAIL:  Failing row contains (1, x)", "null value\nDETAIL:***"),
        (f"seed {SEED.hex()} or {SEED!r}.", "seed *** or ***."),
        ("token nab_25elg0ie-m2C_6qD-i3ST9sYnza3RVEFBT4bAB2TDPs.", "token ***."),
        (f"holds {HAND}", "holds ['***', '***', '***']"),
        ("match 0123456789abcdef of truco-2p-15 took 1e-3 s", None),
    ],
)
def test_what_looks_like_a_secret_is_masked_in_events_fields_and_errors(logged, text, written):
    with logged() as lines:
        LOG.error("%s", text, extra={"cause": text}, exc_info=ArenaError(text))
    [line] = lines
    assert line["event"] == line["cause"] == (written or text)
    assert line["exception"].endswith(written or text)


async def test_a_failure_shows_where_it_was_but_no_value_however_it_is_reached(logged):
    def deal(hand=WORDS):
        try:
            raise IllegalAction(hand)
        except IllegalAction as error:
            raise ExceptionGroup("both", [KeyError(hand), OSError("no space")]) from error

    async def lose():
        raise KeyError(WORDS)

    with logged() as lines:
        thread = threading.Thread(target=deal)
        thread.start()
        thread.join()
        asyncio.get_running_loop().call_soon(deal, WORDS)
        await asyncio.wait([asyncio.create_task(lose())])
        await asyncio.sleep(0)
    assert len(lines) == 3 and "swords" not in str(lines)
    for told in (
        "in deal",
        "IllegalAction (its text is withheld)",
        "KeyError",
        "OSError: no space",
    ):
        assert told in lines[0]["exception"]


def test_a_crash_is_logged_as_any_failure_is(capsys):
    with pytest.raises(SystemExit, match="1"), logging_to_stderr("error", "json"):
        raise KeyError(WORDS)
    line = json.loads(capsys.readouterr().err)
    assert line["level"] == "critical" and "swords" not in line["exception"]


def test_a_server_that_cannot_start_says_why_in_the_chosen_format(arena, tmp_path):
    (tmp_path / "file").touch()
    serve = ("serve", "--port", 0, "--data", "file")
    assert "this is a file" in arena(*serve).refusal()
    ran = arena(*serve, "--log-format", "json")
    assert ran.status == 1 and "this is a file" in json.loads(ran.err)["event"]


async def test_a_refused_statement_is_logged_without_its_values(logged, store):
    def add_twice(session):
        session.add_all([PlayerRow(public_id=WORDS, kind="bot", name=name) for name in "ab"])
        session.exec(select(PlayerRow)).all()

    async with open_arena(store) as arena:
        with logged() as lines:
            try:
                await arena.database.write(add_twice)
            except Exception:
                LOG.exception("could not add")
    assert "INSERT INTO player" in lines[0]["exception"] and "swords" not in str(lines)


async def test_no_request_leaves_a_credential_in_the_log_even_when_it_fails(logged, tmp_path):
    # Short, so that only leaving it out, and no masking, keeps it from the log.
    key = "sesame"
    paths = [f"/invitations/{key}", f"/calendars/{key}/fixtures.ics", f"/first-admin?key={key}"]
    paths += [f"/r/{key}", f"/api/v1/invitations/{key}", f"/{key}"]
    async with open_arena(tmp_path) as arena, serving_site(arena) as site:
        ana = await new_account(arena, "Ana")
        token = await create_token(arena, ana.person, "laptop")
        async with httpx.AsyncClient(base_url=site, trust_env=False) as client:
            with logged() as lines:
                await client.post("/sign-in", data={"name": "Ana", "password": PASSWORD})
                await client.get("/api/v1/me", headers={"authorization": f"Bearer {token}"})
                client.cookies.clear()
                async with listening(site, f"/tables/{key}/live", ana) as listener:
                    await listener.message()
                for arena.database in (arena.database, None):  # noqa: B020
                    for path in paths:
                        await client.get(path)
    failed = [line["route"] for line in lines if line["event"] == "a request failed"]
    assert {"/invitations/{token}", "/calendars/{secret}/fixtures.ics"} <= set(failed)
    assert [line["status"] for line in lines if line.get("route") == "/api/v1/me"] == [200]
    assert [s for s in (key, PASSWORD, token, ana.secret, "***") if s in str(lines)] == []
