import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest

from tests.interface.facts import api_facts, command_facts, facts_of
from tests.interface.pinning import FOLDER, SURFACES, breaks, pinned

ROOT = FOLDER.parents[1]


@pytest.mark.parametrize("surface", SURFACES)
def test_all_that_was_promised_still_holds(surface):
    assert len(pinned(surface)) > 100
    assert breaks(pinned(surface), set(SURFACES[surface]())) == []


@pytest.mark.parametrize(
    ("later", "broken"),
    [
        (lambda card, trump="o", lead=None: 0, None),
        (lambda card="1e", trump="o": 0, None),
        (lambda card: 0, "gone: f takes trump"),
        (lambda naipe, trump="o": 0, "gone: f takes card"),
        (lambda card, trump="c": 0, "gone: f takes trump, by default 'o'"),
        (lambda card, *, trump="o": 0, "gone: f takes trump at 1"),
        (lambda card, trump="o", *, lead: 0, "new: f requires lead"),
    ],
)
def test_a_function_may_change_only_so_that_old_calls_work(later, broken):
    found = breaks(set(facts_of("f", lambda card, trump="o": 0)), set(facts_of("f", later)))
    assert broken in found if broken else found == []


def test_a_command_may_gain_a_flag_but_neither_lose_nor_require_one():
    def facts(*options):
        return set(command_facts(click.Command("play", params=options), "play"))

    seed = click.Option(["--seed"], envvar="SEED")
    assert breaks(facts(seed), facts(seed, click.Option(["--out"]))) == []
    assert breaks(facts(seed), facts()) == [
        "gone: play reads SEED",
        "gone: play takes --seed VALUE",
    ]
    needed = click.Option(["--out"], required=True)
    assert breaks(facts(seed), facts(seed, needed)) == ["new: play requires --out"]


def test_a_route_may_gain_a_field_but_neither_lose_nor_retype_nor_require_one():
    bot = {"type": "object", "properties": {"name": {"type": "string"}}}
    body = {"content": {"application/json": {"schema": {"$ref": "#/components/schemas/Bot"}}}}
    paths = {"/api/bots": {"post": {"requestBody": body, "responses": {"201": body}}}}

    def facts(**changes):
        return set(api_facts({"paths": paths, "components": {"schemas": {"Bot": bot | changes}}}))

    wider = bot["properties"] | {"owner": {"type": "string"}}
    nullable = {"name": {"oneOf": [{"type": "string"}, {"type": "null"}]}}
    assert breaks(facts(), facts(properties=wider)) == []
    for fields in ({}, nullable):
        lost = "gone: POST /api/bots gives body.name: string"
        assert lost in breaks(facts(), facts(properties=fields))
    demanded = "new: POST /api/bots takes body requires owner"
    assert breaks(facts(), facts(properties=wider, required=["owner"])) == [demanded]


@pytest.mark.parametrize(
    ("field", "complaint"),
    [
        ("string action = 2;\n  string mood = 99;", None),
        ("string action = 99;", 'field "2" with name "action" on message "Move" was deleted'),
        ("int32 action = 2;", 'changed type from "string" to "int32"'),
    ],
)
def test_buf_lets_the_protocol_grow_but_not_break(tmp_path, field, complaint):
    shutil.copy(ROOT / "buf.yaml", tmp_path)
    proto = shutil.copytree(ROOT / "protos", tmp_path / "protos") / "arena/protocol/v1/bot.proto"
    proto.write_text(proto.read_text().replace("string action = 2;", field))
    buf = Path(sys.executable).with_name("buf")
    command = [buf, "breaking", "--against", FOLDER / "protocol.binpb"]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (ran.returncode != 0) == (complaint is not None)
    assert (complaint or "") in ran.stdout
