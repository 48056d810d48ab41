# ruff: noqa: F811
import asyncio
import subprocess
import sys

import pytest
from msgspec.structs import replace
from sqlmodel import select

from arena.authors.practice import start_practice
from arena.authors.submission import retire_bot, rotate_credential, submit_bot
from arena.core.errors import Refused
from arena.referee.verify import verify
from arena.store.tables import BotRow
from tests.conftest import require
from tests.signing_in import new_account
from tests.submitted import (  # noqa: F401
    TAKES_BOTS,
    ada,
    arena,
    arena_with_gateway,
    bot_in,
    dialled_in,
    finished,
    folder,
    said,
    until,
)


async def practice(arena, owner, matches=1):
    return await start_practice(arena, owner, "lince", "truco-2p-15", "easy", matches)


async def test_a_bot_with_no_address_dials_in_is_checked_and_plays(arena, ada, folder):
    token, _ = await dialled_in(arena, ada, folder)
    records = [await finished(arena, match_id) for match_id in await practice(arena, ada, 4)]
    for record in records:
        verify(record)
        assert (record.ended, record.faults) == ("played", [])
    assert sorted(record.seats.index("lince") for record in records) == [0, 0, 1, 1]
    row = await arena.database.read(lambda session: session.exec(select(BotRow)).one())
    assert token not in str(row.model_dump())

    await folder.stop()
    await bot_in(arena, ada, "lince", "offline")
    with pytest.raises(Refused, match="not dialled in"):
        await practice(arena, ada)


async def test_an_open_turn_is_asked_again_of_the_bot_that_comes_back(arena, ada, folder):
    token, _ = await dialled_in(arena, ada, folder)
    (folder.path / "hold").touch()
    (match_id,) = await practice(arena, ada)
    turn_id = await until(lambda: next((t for t in folder.turns() if match_id in t), None))
    await folder.stop()
    (folder.path / "hold").unlink()
    await folder.dial(arena, token)
    assert (await finished(arena, match_id)).faults == []
    assert folder.turns().count(turn_id) == 2


async def test_it_reconnects_by_itself_and_our_outage_costs_it_nothing(tmp_path, folder):
    async with arena_with_gateway(tmp_path / "data") as arena:
        ada = (await new_account(arena, "Ada")).person
        _, process = await dialled_in(arena, ada, folder)
        (folder.path / "hold").touch()
        (match_id,) = await practice(arena, ada)
        await until(lambda: any(match_id in turn for turn in folder.turns()))
    await said(process, "Trying again")
    (folder.path / "hold").unlink()
    async with arena_with_gateway(tmp_path / "data", arena.settings) as arena:
        record = await finished(arena, match_id)
    assert (record.ended, record.faults) == ("played", [])


async def test_a_replaced_stream_or_token_ends_the_command_with_the_reason(arena, ada, folder):
    token, first = await dialled_in(arena, ada, folder)
    second = await folder.dial(arena, token)
    await said(first, "dialled in from somewhere else")
    await bot_in(arena, ada, "lince", "ready")
    new_token = (await rotate_credential(arena, ada, "lince")).token
    await said(second, "has been replaced")
    third = await folder.dial(arena, new_token)
    await said(third, "as lince")
    await retire_bot(arena, ada, "lince")
    await said(third, "retired")
    assert [await process.wait() for process in (first, second, third)] == [1, 1, 1]


async def test_the_bot_port_can_use_tls(tmp_path, folder):
    cert, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    make = "req -x509 -newkey rsa:2048 -nodes -subj /CN=arena -addext subjectAltName=IP:127.0.0.1"
    openssl = require("openssl", "the test needs a certificate")
    subprocess.run([openssl, *make.split(), "-out", cert, "-keyout", key], check=True)
    settings = replace(TAKES_BOTS, bot_tls_cert=cert, bot_tls_key=key)
    async with arena_with_gateway(tmp_path / "data", settings) as arena:
        ada = (await new_account(arena, "Ada")).person
        token = (await submit_bot(arena, ada, "lince", None)).token
        await said(await folder.dial(arena, token), "with tls://")
        secure = ("--arena", f"tls://127.0.0.1:{arena.settings.bot_port}", "--token", token)
        await said(await folder.run("connect", *secure), "not trusted")
        await folder.run("connect", *secure, "--ca-file", cert)
        await bot_in(arena, ada, "lince", "ready")


@pytest.mark.parametrize("store", ["sqlite"], indirect=True)
@pytest.mark.slow
async def test_a_class_of_sixty_signs_up_dials_in_and_is_checked_at_once(arena, dial):
    address = f"127.0.0.1:{arena.settings.bot_port}"

    async def student(number):
        person = (await new_account(arena, f"Student {number}")).person
        token = (await submit_bot(arena, person, f"bot-{number}", None)).token
        dial(address, token)
        return person

    students = await asyncio.gather(*map(student, range(60)))
    for number, person in enumerate(students):
        assert (await bot_in(arena, person, f"bot-{number}", "ready")).report.passed


async def test_a_program_for_one_game_is_connected_and_taken_for_that_game(arena, ada, folder):
    script = folder.path / "truco.py"
    script.write_text(
        "import json, sys\n"
        "for turn in map(json.loads, sys.stdin):\n"
        "    print(turn['legal_actions'][0] if turn['truco'] else 'mazo', flush=True)\n"
    )
    token = (await submit_bot(arena, ada, "lince", None)).token
    seat, address = f"exec:{sys.executable} {script}", f"127.0.0.1:{arena.settings.bot_port}"
    await folder.start("connect", seat, "--arena", address, ARENA_BOT_TOKEN=token)
    assert (await bot_in(arena, ada, "lince", "ready")).report.left_out == ["tute"]
    [match_id] = await practice(arena, ada)
    assert (await finished(arena, match_id)).faults == []
    variants = (await bot_in(arena, ada, "lince", "ready")).variants
    assert {variant.partition("-")[0] for variant in variants} == {"truco"}
