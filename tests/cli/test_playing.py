import json
import subprocess

import pytest

from arena.cli.records_file import records_file
from arena.errors import ArenaError
from arena.games import VARIANTS
from tests.bots import PATIENCE
from tests.commands import records_in
from tests.conftest import require


@pytest.mark.parametrize("variant", VARIANTS.values(), ids=VARIANTS)
def test_every_variant_plays_to_a_record_that_verifies(arena, variant):
    seats = (["easy", "random"] * 3)[: variant.players]
    sides = arena("play", variant.name, *seats, "--out", "r.jsonl", "--json").json()["sides"]
    assert sorted(side["won"] for side in sides) == [0] * (variant.sides - 1) + [1]
    assert [fault for side in sides for fault in side["faults"]] == []
    assert arena("verify", "r.jsonl").status == 0


def test_a_seed_repeats_the_play_and_out_replaces_the_old_records(arena, tmp_path):
    def hands(*options):
        arena("play", "truco-2p-15", "random", "easy", "--matches", 3, "--out", "r", *options)
        return [record["hands"] for record in records_in(tmp_path / "r")]

    first = hands("--seed", 7)
    assert len(first) == 3 and first == hands("--seed", 7, "--at-once", 1) != hands("--seed", 8)
    assert [path.name for path in tmp_path.iterdir()] == ["r"]


def test_win_rates_are_also_given_less_the_luck_in_the_records(arena, tmp_path):
    asking = "play", "truco-2p-15", "random", "easy", "--seed", 1, "--json"
    result = arena(*asking, "--matches", 30, "--out", "r").json()
    for side in result["sides"]:
        luck = sum(record["deal_luck"][side["side"]] for record in records_in(tmp_path / "r"))
        assert luck and side["adjusted"] == pytest.approx((side["won"] - luck) / 30)
        assert side["adjusted_low"] <= side["adjusted"] <= side["adjusted_high"]
    assert (result["best"], arena(*asking, "--matches", 2).json()["best"]) == (1, None)


def test_what_bots_print_stays_out_of_the_json(arena, bot_file, plugin):
    source = """
        from arena.sdk import Bot

        print("loading")
        bot = Bot(lambda turn: print("thinking") or turn.legal_actions[0], instant=True)
    """
    plugin("chatty", source)
    ran = arena("play", "truco-2p-15", "chatty", bot_file(source), "--json", "--turn-seconds", 90)
    assert [side["names"] for side in ran.json()["sides"]] == [["chatty"], ["mine"]]
    assert ran.err.count("loading") == 2


def test_the_table_says_what_a_faulty_bot_did(arena, puppet):
    address = puppet(then="illegal", name="[bold]ada").address()
    ran = arena("play", "truco-2p-15", "easy", address, "--turn-seconds", 90)
    assert ran.status == 0 and "[bold]ada" in ran.out
    assert "Seat 1: 3 illegal, first:" in ran.out and "13z" in ran.out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("truco-2p-16 easy easy", "unknown variant 'truco-2p-16'"),
        ("tute-3p-3 easy easy", "needs 3 seats, not 2"),
        ("truco-2p-15 easy esay", "seat 1: 'esay' is not a house bot"),
        ("truco-2p-15 gone.py easy", "seat 0: there is no file 'gone.py'"),
        ("truco-2p-15 easy host:port", "seat 1: bad address 'host:port'"),
        ("truco-2p-15 easy broken.py", "seat 1: broken.py, line 1: SyntaxError"),
        ("truco-2p-15 easy easy --matches 0", "--matches"),
        ("truco-2p-15 easy easy --turn-seconds nan", "--turn-seconds"),
        ("truco-2p-15 easy easy --out no/folder", "no/folder: cannot write here"),
        ("truco-2p-15 easy easy --out .", "is a directory"),
        ("truco-2p-15 easy easy --out -", "--out needs a file's name"),
    ],
)
def test_bad_input_gets_one_line_and_spares_the_old_records(arena, tmp_path, arguments, cause):
    (tmp_path / "broken.py").write_text("def decide(")
    (tmp_path / "old").write_text("precious")
    assert cause in arena("play", "--out", "old", *arguments.split()).refusal()
    assert (tmp_path / "old").read_text() == "precious"


def test_a_bot_for_another_game_is_refused(arena, puppet):
    ran = arena("play", "truco-2p-15", "easy", puppet(variants=["tute"]).address())
    assert "this bot plays tute, not truco-2p-15" in ran.refusal()


@pytest.mark.parametrize(
    ("old", "records", "left"), [("old", 1, "old"), (None, 1, "{}\n"), (None, 0, None)]
)
def test_a_failure_midway_loses_no_file_and_leaves_no_empty_one(tmp_path, old, records, left):
    path = tmp_path / "out"
    if old:
        path.write_text(old)
    with pytest.raises(ArenaError, match="midway"), records_file(path) as write:
        for _ in range(records):
            write({})
        raise ArenaError("midway")
    assert [file.read_text() for file in tmp_path.iterdir()] == ([left] if left else [])


def test_tls_is_spoken_and_the_certificate_is_checked(launch, puppet, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -subj /CN=bot"
    files = ["-keyout", key, "-out", certificate, "-addext", "subjectAltName=DNS:localhost"]
    openssl = require("openssl", "it makes the certificate")
    subprocess.run([openssl, *request.split(), *files], check=True, capture_output=True)
    port = puppet(tls=(key.read_bytes(), certificate.read_bytes())).port()
    # gRPC reads its roots once in a process.
    monkeypatch.setenv("GRPC_DEFAULT_SSL_ROOTS_FILE_PATH", str(certificate))
    play = ("play", "truco-2p-15", "easy", "--json", "--turn-seconds", 90)
    named = launch(*play, f"tls://localhost:{port}")
    misnamed = launch(*play, f"tls://127.0.0.1:{port}", "--wake-seconds", 3)
    _, side = json.loads(named.communicate(timeout=PATIENCE)[0])["sides"]
    assert (side["names"], side["faults"]) == (["puppet"], [])
    assert "TLS failed" in misnamed.communicate(timeout=PATIENCE)[1] and misnamed.returncode == 1
