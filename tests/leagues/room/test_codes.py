"""Entrants' codes: taking a seat, changing phones, and who can never see whose cards."""

import pytest

from arena.cli.server.log_secrecy import masked
from arena.leagues.room import codes
from arena.operations.account_deletion import clear_expired_people
from tests.leagues.organising import Api, account, pass_time
from tests.leagues.room.clubhouse import clubhouse  # noqa: F401
from tests.signing_in import PASSWORD, new_guest
from tests.site.playing import cards_in
from tests.tables.at_table import hosting_arena  # noqa: F401


async def first_code(club):
    return (await club.olga.get(f"{club.league}/codes"))[0]


async def playing_on_phones(club):
    """The four phones of table 1, by side and position, and the page of their table."""
    await club.olga.post(f"{club.fixture(1)}/cards", real_cards=False)
    phones = list(zip(await club.seated(1, 0), await club.seated(1, 1), strict=True))
    for phone in (*phones[0], *phones[1]):
        await phone.form(f"{club.fixture(1)}/ready", ready=1)
    found = await phones[0][0].until(club.fixture(1), lambda fixture: fixture["table"])
    return phones, f"/tables/{found['table']}"


async def test_a_code_is_typed_anyhow_and_shown_to_nobody_else(club, client):
    await club.open()
    code, phone = (await first_code(club))["code"], await club.phone()
    for typed in (f" {code[:4].lower()} - {code[4:]} ", f"{club.site}/go/{code}"):
        assert (await phone.form("/go", code=typed)).headers["location"] == f"/go/{code}"
        at_the_rooms_door = await phone.send("GET", "/join", 303, params={"code": typed})
        assert at_the_rooms_door.headers["location"] == f"/go/{code}"
    await phone.scan(code)
    assert f"{code[:4]}-{code[4:]}" in await club.olga.page(f"{club.league}/codes")
    for path in ("", "/log", "/fixtures", "/fixtures/1", "/evening", "/projector"):
        for reader in (Api(client), phone, club.olga):
            assert code[4:] not in await reader.page(club.league + path)
    assert code not in masked(f"GET /go/{code}/1 and /api/v1/codes/{code}")


async def test_cards_that_no_phone_could_follow_say_so(club, client):
    await club.open(start=False)
    path = f"{club.league}/codes"
    assert "no phone can reach" in await club.olga.page(path)
    by_its_address = await client.get(path, headers=club.olga.headers | {"Host": "10.0.0.7:8000"})
    assert "10.0.0.7:8000/go" in by_its_address.text
    assert "no phone can reach" not in by_its_address.text


async def test_guessing_codes_is_limited(club, monkeypatch):
    monkeypatch.setattr(codes, "_WRONG_CODES_PER_ADDRESS", codes.parse("3/minute"))
    await club.open(start=False)
    code, phone = (await first_code(club))["code"], await club.phone()
    for _ in range(5):
        await phone.page(f"/go/{code}")
    await phone.page("/go/AAAAAAAA", 404)
    await phone.scan("AAAAAAAA", expect=404)
    await phone.get("/codes/AAAAAAAA", 404)
    await phone.scan(code, expect=429)


async def test_a_seat_is_on_one_phone_and_a_wrong_name_is_put_right(club):
    await club.open(start=False)
    code, old, new = (await first_code(club))["code"], await club.phone(), await club.phone()
    await old.scan(code, 1)
    await old.scan(code, 0)
    await old.scan(code, 0)
    assert await old.name() == "Ana"
    assert [seat["state"] for seat in (await first_code(club))["seats"]] == ["taken", "free"]
    await new.scan(code, 0)
    assert (await old.name(), await new.name()) == (None, "Ana")


@pytest.mark.parametrize("has_account", [True, False])
async def test_somebody_signed_in_stays_who_they_are(club, arena, client, has_account):
    await club.open()
    own = (await account(arena, client, "Zorra")).visitor if has_account else None
    entrant, phone = (
        (await club.codes_at(1))[0],
        await club.phone(own or await new_guest(arena, "Zorra")),
    )
    await phone.scan(entrant["code"])
    side = (await club.olga.get(club.fixture(1)))["sides"][0]
    assert (side["name"], side["players"][0]["name"]) == (entrant["name"], "Zorra")
    await phone.report(club.fixture(1), 15, 0)

    borrowed = await club.phone()
    await borrowed.scan(entrant["code"])
    assert (await phone.name(), await borrowed.name()) == ("Zorra", entrant["seats"][0]["name"])
    await phone.report(club.fixture(1), 15, 0, expect=403)


async def test_a_code_never_opens_an_account(club):
    await club.open(start=False)
    code, ana, thief = (await first_code(club))["code"], await club.phone(), await club.phone()
    await ana.scan(code)
    await ana.form("/sign-up", name="Ana", password=PASSWORD, again=PASSWORD)
    await thief.scan(code)
    hers, his = await ana.get("/me"), await thief.get("/me")
    assert his["is_guest"] and not hers["is_guest"] and his["id"] != hers["id"]


async def test_a_code_opens_no_seat_in_another_league(club):
    await club.open(start=False)
    first, phone, partner = await first_code(club), await club.phone(), await club.phone()
    await phone.scan(first["code"])
    keys = {"name": "Otra", "variant": "truco-2p-15", "players": "people", "check_in": True}
    other = "/leagues/" + (await club.olga.post("/leagues", **keys))["slug"]
    await club.olga.send("POST", f"/api/v1{other}/roster", content="Zoe")
    await phone.scan((await club.olga.get(f"{other}/codes"))[0]["code"])
    assert await phone.name() == "Zoe"
    await partner.scan(first["code"])
    await partner.form(f"{other}/evening", 403, act="check-in")
    await phone.form(f"{other}/evening", act="check-in")


async def test_a_partner_cannot_look_at_a_friendly_match_either(club):
    await club.open()
    (entrant, _), (ana, rival) = await club.codes_at(1), await club.seated(1)
    spare = await club.phone()
    room = await ana.form("/rooms/new", **{"game": "truco", "truco-players": 2, "truco-target": 15})
    table = room.headers["location"]
    await rival.form(f"{table}/sit", seat=1)
    await ana.form(f"{table}/start")
    await spare.scan(entrant["code"])
    assert await spare.name() is None
    answer = await club.olga.form(f"{club.league}/let-in/{entrant['id']}/0")
    assert answer.headers["location"] == f"{club.league}/desk"
    await spare.scan(entrant["code"])
    assert len(cards_in(await spare.page(table))) >= 3


async def test_a_partner_cannot_look_and_a_dead_phone_is_replaced_with_leave(club):
    await club.open()
    ((ana, beto), (rival, _)), table = await playing_on_phones(club)
    entrant, his_cards = (await club.codes_at(1))[0], cards_in(await beto.page(table))
    assert len(his_cards) >= 3
    let_in, spare = f"{club.league}/let-in/{entrant['id']}/1", await club.phone()
    await rival.form(let_in, 404)
    await ana.scan(entrant["code"], 1, expect=409)
    await spare.scan(entrant["code"], 1)
    assert await spare.name() is None
    assert "must let you in" in await spare.page(f"/go/{entrant['code']}")
    assert not his_cards & cards_in(await ana.page(table))
    await ana.form(let_in, 404)
    await (await club.seated(2))[0].form(let_in, 404)
    await club.olga.post(f"{club.league}/entrants/{entrant['id']}/code", 409)

    assert "another phone" in await rival.page(table)
    await rival.form(let_in)
    await spare.scan(entrant["code"], 1)
    assert cards_in(await spare.page(table)) == his_cards
    assert await beto.name() is None
    assert len(await club.log("let-in")) == 1


async def test_changing_to_real_cards_in_mid_fixture_keeps_what_was_played(club):
    await club.open(matches_per_fixture=2)
    ((ana, _), _), table = await playing_on_phones(club)
    await club.olga.post(f"{club.fixture(1)}/cards", real_cards=True)
    await club.enter(1, 15, 0, match=2, expect=409)
    match = (await ana.get(f"{club.fixture(1)}/matches"))["items"][0]["id"]
    await ana.form(f"{table}/resign", match=match)
    await ana.until(club.fixture(1), lambda fixture: fixture["played"])
    fixture = await club.enter(1, 15, 0, match=2)
    assert ([side["won"] for side in fixture["sides"]], fixture["status"]) == ([1, 1], "finished")
    assert await club.differences() == []


async def test_a_new_code_shuts_out_whoever_had_the_old_one(club):
    await club.open(start=False)
    old, phone = await first_code(club), await club.phone()
    await phone.scan(old["code"])
    [new] = await club.olga.post(f"{club.league}/entrants/{old['id']}/code")
    assert await phone.name() is None
    await phone.scan(old["code"], expect=404)
    await phone.scan(new["code"])


async def test_a_code_ends_with_its_league(club):
    await club.open("Ana\nBeto\n", variant="truco-2p-15")
    code = (await first_code(club))["code"]
    await club.enter(1, 15, 0)
    await (await club.phone()).scan(code, expect=409)


async def test_guests_keep_their_names_and_are_not_swept_away_unless_removed(club, arena, client):
    await account(arena, client, "Ana")
    long = "María de los Ángeles Fernández de la Vega"
    await club.open(f"Ana\n{long}\nCarla\n", start=False, variant="truco-2p-15")
    entrants = await club.olga.get(f"{club.league}/entrants")
    assert [entrant["name"] for entrant in entrants] == ["Ana", long, "Carla"]
    guests = [entrant["seats"][0]["player"] for entrant in entrants]
    assert guests[0]["name"] != "Ana", "nobody passes for an account"
    await club.olga.post(f"{club.league}/entrants/{entrants[2]['id']}/withdraw")
    pass_time(arena, 40 * 86400)
    await clear_expired_people(arena)
    for guest, status in zip(guests, (200, 200, 404), strict=True):
        await club.olga.page(f"/players/{guest['id']}", status)
