"""Only real look-alikes are refused, and a name never leads to a different one."""

import contextlib
import shutil
import sqlite3
from pathlib import Path

import pytest

from arena.accounts.lookalikes import likeness, look_alike
from arena.accounts.names import checked_name
from arena.accounts.signing_in import sign_in
from arena.core.errors import Invalid, NotFound
from arena.operations.administration import get_account
from arena.server.opening import open_arena
from arena.store.embedded import FILE_NAME
from tests.people import ADDRESS
from tests.signing_in import PASSWORD, new_account, new_guest

DIFFERENT = [
    *[("Luis A", "Luisa"), ("Juan A.", "Juana"), ("Pena", "Peña"), ("राज", "राजू")],
    *[("Lara", "Iara"), ("Ella", "Elia"), ("Jose", "José"), ("Ana 1 1", "Ana 11")],
    *[("MAMA", "MARNA"), ("かき", "かぎ"), ("Ana 🃏", "Ana 🐱"), ("Андреи", "Андрей")],
]
ALIKE = [
    *["OLIVIA", "OIivia", "oIivia", "0livia", "O1ivia", "Оliviа", "Ｏｌｉｖｉａ", "Olivia."],
    *["_Olivia_", "Oli\u200bvia\u3164", "Oliv\ufe0fia", "Oliv\u034fia", "Olivia\u2800"],
]


def test_what_looks_alike_and_what_does_not():
    assert [pair for pair in DIFFERENT if look_alike(*pair)] == []
    assert [name for name in ALIKE if not look_alike(name, "Olivia")] == []
    assert look_alike("Marco", "rnarco") and look_alike("Arnau", "ARNAU")


def test_only_what_passes_for_a_reserved_name_is_reserved():
    for name in ("Norma L", "Norma 1", "Har D", "Ad Min"):
        assert checked_name(name) == name
    for name in ("NormaI", "norma1", "hard (2)", "adrnin", "Difícil"):
        with pytest.raises(Invalid, match="kept for the site"):
            checked_name(name)


async def test_each_of_two_near_names_has_its_own_account(store):
    async with open_arena(store) as arena:
        for first, second in DIFFERENT:
            await new_account(arena, first)
            with pytest.raises(NotFound):
                await get_account(arena, second)
            with pytest.raises(Invalid):
                await sign_in(arena, second, PASSWORD, ADDRESS)
            await new_account(arena, second)
            for name in (first, second):
                assert (await sign_in(arena, name, PASSWORD, ADDRESS)).person.name == name
        with pytest.raises(NotFound):
            await get_account(arena, "Lаra")  # With a Cyrillic letter.


async def test_signing_in_forgives_a_keyboards_punctuation(tmp_path):
    async with open_arena(tmp_path) as arena:
        await new_account(arena, "O’Brien Jr.")
        assert (await sign_in(arena, "o'brien jr", PASSWORD, ADDRESS)).person.name == "O’Brien Jr."


async def test_accounts_stored_under_keys_without_spaces_still_sign_in(tmp_path):
    shutil.copyfile(Path(__file__).parents[1] / "formats/1" / FILE_NAME, tmp_path / FILE_NAME)
    with contextlib.closing(sqlite3.connect(tmp_path / FILE_NAME)) as old, old:
        for key, name, name_key in [(1, "Luis A", "luisa"), (2, "José Peña", "josépeña")]:
            old.execute("UPDATE player SET name = ? WHERE id = ?", (name, key))
            old.execute(
                "UPDATE person SET name_key = ?, likeness = ?, claim = ? WHERE player_id = ?",
                (name_key, likeness(name), likeness(name), key),
            )
    async with open_arena(tmp_path) as arena:
        await new_guest(arena, "Luisa")
        luisa = (await new_account(arena, "Luisa")).person
        for name, key in [("luis a", 1), ("José Peña", 2), ("Luisa", luisa.key)]:
            assert (await sign_in(arena, name, PASSWORD, ADDRESS)).person.key == key
            assert (await get_account(arena, name)).key == key


def test_comparing_a_leagues_names_with_each_other_reads_each_once(monkeypatch):
    names, read = [f"Entrant {number} of many" for number in range(128)], []
    monkeypatch.setattr(
        "arena.accounts.lookalikes.likeness", lambda name: read.append(name) or likeness(name)
    )
    assert sum(look_alike(one, other) for one in names for other in names) == len(names)
    assert read == names
