"""The table over real HTTP and WebSockets, without a browser."""

import re
from itertools import chain
from random import Random

import pytest
from websockets import ConnectionClosed

from arena.accounts.sessions import end_session
from arena.core import followed
from arena.games import DECK, VARIANTS, get_variant
from arena.matches.browsing import get_record
from arena.matches.feeds import open_feed
from arena.matches.moves import make_move, resign
from arena.site.i18n import language
from arena.tables import changes
from arena.tables.opening import open_room
from arena.tables.pages.live import streaming
from arena.tables.pages.live.controls import duty_of, offers_for
from arena.tables.pages.live.following import MatchFollower
from arena.tables.pages.live.history import HandLine, score_sheet
from arena.tables.views import TableTerms, get_table
from tests.people import ADDRESS, claimed, my_turn, table_in
from tests.server.test_outages import failing
from tests.signing_in import new_guest
from tests.site.playing import cards_in, confided, dealt
from tests.tables.at_table import (  # noqa: F401
    against_computer,
    hosting_arena,
    listening,
    rig_deal,
    two_friends,
)


def offered(html):
    buttons = re.findall(r'<button[^>]* name="action"[^>]*>', html)
    return [re.search(r'value="(.*?)"', tag)[1] for tag in buttons if " disabled" not in tag]


def cards_named(frame):
    text = " ".join([frame["html"], frame.get("say", ""), *frame.get("parts", {}).values()])
    return cards_in(text) | set(re.findall(r"\b\d\d?[oceb]\b", text)) & set(DECK)


def knowable(record, seat):
    """For each moment, the cards that the seat holds, and all that it may be told of."""
    state, moments, lately = get_variant(record.variant).new_state(), [], set()
    for hand in record.hands:
        state.deal(hand.deal())
        known = {hand.deal().shown}
        for taken, action in enumerate([None, *hand.actions]):
            if action:
                state.apply(action)
            held = set() if seat is None else set(state.cards_of(seat))
            public = state.view(None)
            known |= {action, *held, *public.open_cards, getattr(public, "face_up", None)}
            known |= set() if seat is None else confided(state, seat)
            # The latest moves still tell how the hand before ended.
            moments.append((held, known | (lately if taken < 8 else set())))
        lately = known | lately if len(hand.actions) < 8 else known
    return moments


@pytest.mark.parametrize("variant", VARIANTS)
async def test_no_frame_names_a_card_that_its_reader_may_not_know(arena, site, variant):
    ana, rng = await new_guest(arena, "Ana"), Random(variant)
    is_long = get_variant(variant).target in (5, 7)
    table = await against_computer(arena, ana, variant)
    feed = await open_feed(arena, ana.person, table.match_id)
    async with (
        listening(site, f"/tables/{table.id}/live?index=0", ana) as player,
        listening(site, f"/tables/{table.id}/live?index=0") as bystander,
        listening(site, f"/matches/{table.match_id}/live?index=0") as spectator,
    ):
        while not (moment := await my_turn(arena, feed)).outcome:
            frame = await player.until(lambda frame: frame["index"] == moment.index)
            assert sorted(offered(frame["html"])) == sorted(moment.view.legal_actions)
            # Longer matches of Tute are the same hands, so a few tricks of them will do.
            if moment.view.hand > variant.startswith("truco") or (is_long and moment.number > 10):
                break
            action = rng.choice([a for a in moment.view.legal_actions if a != "mazo"])
            await make_move(arena, ana.person, table.match_id, moment.number, action)
        await resign(arena, ana.person, table.match_id)
        await player.until(lambda frame: 'id="result"' in frame["html"])
        await bystander.until(lambda frame: 'id="result"' in frame["html"])
        await spectator.until(lambda frame: "data-ending" in frame["html"])

    record = await get_record(arena, table.match_id)
    for listener, seat in ((player, 0), (bystander, None), (spectator, None)):
        moments = knowable(record, seat)
        for frame in listener.frames:
            held, known = moments[min(frame["index"], len(moments) - 1)]
            assert held <= cards_named(frame) <= known, (seat, frame["index"])
            assert record.seed not in frame["html"]
            assert seat is not None or 'name="action"' not in frame["html"]
            assert seat is not None or 'class="senas' not in frame["html"]
    assert table.id not in str(spectator.frames)


async def test_a_new_connection_gets_each_missed_moment_once(arena, site, monkeypatch):
    deal = rig_deal(monkeypatch, "tute-4p-3")
    ana = await new_guest(arena)
    table = await against_computer(arena, ana, "tute-4p-3")
    await make_move(arena, ana.person, table.match_id, 0, deal.cards[0][0])
    latest = await my_turn(arena, await open_feed(arena, ana.person, table.match_id))

    async def frames_after(index):
        path = f"/tables/{table.id}/live?match={table.match_id}&index={index}"
        async with listening(site, path, ana) as listener:
            return (await listener.message())["frames"]

    missed = await frames_after(1)
    assert [frame["index"] for frame in missed] == list(range(2, latest.index + 1))
    assert [bool(offered(frame["html"])) for frame in missed[-2:]] == [False, True]
    assert all(frame["say"] for frame in missed)
    for nothing_missed in (latest.index, 999, "-1", "²"):
        [frame] = await frames_after(nothing_missed)
        assert (frame["index"], frame.get("say")) == (latest.index, None)


async def test_a_connection_catches_up_without_change_notices(arena, site, monkeypatch):
    deal = rig_deal(monkeypatch, "truco-2p-15")
    monkeypatch.setattr(streaming, "HEARTBEAT_SECONDS", 0.05)
    ana = await new_guest(arena)
    table = await against_computer(arena, ana, "truco-2p-15")
    async with listening(site, f"/tables/{table.id}/live", ana) as listener:
        await listener.message()
        assert await listener.message() == {"frames": []}
        monkeypatch.setattr(arena.followed, "announce", lambda key, entry: None)
        await make_move(arena, ana.person, table.match_id, 0, deal.cards[0][0])
        await listener.until(lambda frame: frame["index"] >= 1)


async def test_connections_are_capped_and_freed(arena, site, monkeypatch):
    monkeypatch.setattr(streaming, "MAX_PER_PERSON", 1)
    ana, bo = await new_guest(arena), await new_guest(arena)
    path = f"/tables/{(await against_computer(arena, ana, 'truco-2p-15')).id}/live"

    async def greeting(visitor, path=path):
        async with listening(site, path, visitor) as listener:
            return await listener.message()

    async with listening(site, path, ana) as first:
        await first.message()
        assert "close some tabs" in (await greeting(ana))["error"]
        assert "frames" in await greeting(bo)
    while "error" in await greeting(ana):
        pass
    assert await greeting(None, "/tables/nope/live") == {"error": "There is no such table."}


async def test_one_connection_follows_a_room_from_its_lobby_to_a_rematch(arena, site):
    ana, bo = await new_guest(arena, "Ana"), await new_guest(arena, "<b>Bo")
    table_id = await open_room(arena, ana.person, TableTerms("tute-2p-3", "easy", 60), ADDRESS)

    def shows(text):
        return lambda frame: text in frame["html"]

    async with listening(site, f"/tables/{table_id}/live", ana) as listener:
        await listener.until(shows('id="lobby"'))
        await changes.sit(arena, bo.person, table_id, 1)
        await changes.start(arena, ana.person, table_id)
        first = await listener.until(shows('id="moves"'))
        assert (first["index"], first["clock"]["turn_ms"]) == (0, 60_000)
        await resign(arena, ana.person, first["match"])
        assert not offered((await listener.until(shows("Take my seat back")))["html"])
        await resign(arena, bo.person, first["match"])
        await listener.until(shows('id="result"'))
        await changes.ask_rematch(arena, bo.person, table_id)
        await listener.until(shows("&lt;b&gt;Bo wants a rematch."))
        await changes.ask_rematch(arena, ana.person, table_id)
        assert (await listener.until(lambda frame: frame["match"] != first["match"]))["index"] == 0
    assert not any("<b>Bo" in frame["html"] for frame in listener.frames)


async def test_the_buttons_deal_what_was_last_chosen(arena, client):
    async def dealt_by(**form):
        table_id = (await client.post("/play", data=form)).headers["location"].split("/")[-1]
        terms = (await get_table(arena, None, table_id)).terms
        return terms.variant, terms.level

    assert (await client.post("/play", data={"game": "mus"})).status_code == 400
    assert (await client.post("/play", data={"variant": "tute-2p-3", "level": "x"})).is_client_error
    assert not client.cookies
    assert (await dealt_by(game="truco"))[0] == "truco-2p-15"
    assert (await dealt_by(game="tute"))[0] == "tute-4p-3"
    hidden_boxes = {"flor": "on", "relaxed": "on"}
    chosen = {"tute-players": "3", "tute-target": "5", "level": "random", **hidden_boxes}
    assert await dealt_by(game="tute", **chosen) == ("tute-3p-5", "random")
    assert await dealt_by(game="tute") == ("tute-3p-5", "random")
    assert (await client.get("/")).text.count("Resume") == 3


async def test_a_wrong_move_is_refused_with_its_reason(arena, client, monkeypatch):
    deal = rig_deal(monkeypatch, "truco-2p-15")
    ana, bo = await new_guest(arena), await new_guest(arena)
    table = await against_computer(arena, ana, "truco-2p-15")
    for visitor, after, action, status, reason in [
        (ana, 0, deal.cards[1][0], 409, "does not hold"),
        (ana, 7, deal.cards[0][0], 409, "has moved on"),
        (ana, "soon", deal.cards[0][0], 400, "after"),
        (bo, 0, deal.cards[0][0], 403, "no seat"),
        (None, 0, deal.cards[0][0], 403, "no seat"),
    ]:
        form = {"match": table.match_id, "after": after, "action": action}
        headers = visitor and visitor.headers
        response = await client.post(f"/tables/{table.id}/move", data=form, headers=headers)
        assert (response.status_code, reason in response.text) == (status, True), reason
    assert (await open_feed(arena, None, table.match_id)).latest.number == 0


async def test_a_move_on_the_socket_is_judged_as_its_form_is(arena, site, monkeypatch):
    deal = rig_deal(monkeypatch, "truco-2p-15")
    ana, beto, table = await two_friends(arena, "truco-2p-15")
    path, card = f"/tables/{table.id}/live", deal.cards[0][0]

    async def refusal(listener, after, action):
        await listener.send(type="move", match=table.match_id, after=after, action=action)
        while "refused" not in (message := await listener.message()):
            pass
        return message["refused"]

    for visitor, after, action, reason in [
        (ana, 0, deal.cards[1][0], "does not hold"),
        (ana, 7, card, "has moved on"),
        (beto, 0, deal.cards[1][0], "not your turn"),
        (await new_guest(arena), 0, card, "no seat"),
        (None, 0, card, "no seat"),
    ]:
        async with listening(site, path, visitor) as listener:
            assert reason in await refusal(listener, after, action)

    async with listening(site, path, ana) as hers, listening(site, path, beto) as his:
        with failing(arena, "write_rows"):
            assert "was not taken" in await refusal(hers, 0, card)
        for _twice in range(2):
            await hers.send(type="move", match=table.match_id, after=0, action=card)
        assert "already been made" in await refusal(hers, 0, deal.cards[0][1])
        while "too often" not in await refusal(hers, 1, card):
            pass
        await end_session(arena, beto.secret)
        with pytest.raises(ConnectionClosed):
            await refusal(his, 1, deal.cards[1][0])
        assert his.socket.close_code == streaming.SIGNED_OUT
    assert (await open_feed(arena, None, table.match_id)).latest.view.actions == (card,)


async def test_a_move_sends_the_parts_that_changed_and_they_add_up_to_the_page(
    arena, site, client, monkeypatch
):
    deal = rig_deal(monkeypatch, "tute-2p-3")
    ana, beto, table = await two_friends(arena, "tute-2p-3")
    async with listening(site, f"/tables/{table.id}/live", ana) as listener:
        first = await listener.until(lambda frame: frame["index"] == 0)
        await make_move(arena, ana.person, table.match_id, 0, deal.cards[0][0])
        await listener.until(lambda frame: frame["index"] == 1)
        await make_move(arena, beto.person, table.match_id, 1, deal.cards[1][0])
        last = await listener.until(lambda frame: frame["index"] == 2)
        page = await client.get(f"/tables/{table.id}", headers=ana.headers)
    assert last["html"] in page.text
    for unchanged in ('id="table-bar"', 'id="resigning"', 'id="score-sheet"', 'class="plate'):
        assert unchanged in "".join(first["parts"].values())
        assert unchanged in last["html"] and unchanged not in "".join(last["parts"].values())


async def test_spectators_share_one_drawing_for_each_language_and_ask_the_store_nothing(
    arena, monkeypatch
):
    deal = rig_deal(monkeypatch, "truco-2p-15")
    ana, _, table = await two_friends(arena, "truco-2p-15", 60)
    await claimed(arena, table.match_id)
    followers = [MatchFollower(arena, ana.person, table.match_id) for _ in range(3)]
    for follower in followers * 2:
        await follower.news()
    monkeypatch.setattr(followed, "progress_of", None)
    await make_move(arena, ana.person, table.match_id, 0, deal.cards[0][0])
    [one], [two] = await followers[0].news(), await followers[1].news()
    assert one.parts is two.parts and one.say.startswith("Ana leads") and not offered(two.whole)
    english = language.set("es")
    [spanish] = await followers[2].news()
    language.reset(english)
    assert "Ana leads" not in spanish.whole and spanish.say != one.say


async def test_a_match_in_play_sends_only_its_players_to_their_table(arena, client):
    ana = await new_guest(arena)
    table = await against_computer(arena, ana, "tute-4p-3")
    path = f"/matches/{table.match_id}"
    assert (await client.get(path, headers=ana.headers)).headers["location"].endswith(table.id)
    watched = await client.get(path)
    assert watched.status_code == 200
    assert table.id not in watched.text
    assert path not in (await client.get("/")).text
    await changes.set_listed(arena, ana.person, table.id, True)
    assert path in (await client.get("/")).text
    await resign(arena, ana.person, table.match_id)
    await table_in(arena, ana.person, table.id, "over")
    assert (await client.get(path, headers=ana.headers)).status_code == 200


TRUCO = ("1e 7e 4c", "3o 2b 12b")


def test_calls_say_what_they_are_worth():
    view = dealt("truco-2p-15", *TRUCO, actions="envido", start=[4, 9]).view(1)
    assert {call.action: call.hint for call, _ in chain(*offers_for(view, {}))} == {
        "quiero": "play for 2",
        "no-quiero": "give 1",
        "envido": "bet 4",
        "real-envido": "bet 5",
        "falta-envido": "bet 6",
    }


def test_the_score_sheet_shows_what_each_hand_added():
    first = dealt("truco-2p-15", *TRUCO, actions="envido quiero truco no-quiero").view(0)
    second = dealt("truco-2p-15", *TRUCO, actions="mazo", start=first.score).view(0)
    assert score_sheet([first, second]) == [
        HandLine([3, 0], 0, [(0, "envido"), (1, "quiero"), (0, "truco"), (1, "no quiero")]),
        HandLine([0, 1], 1, [(0, "mazo")]),
    ]


@pytest.mark.parametrize(
    ("lead", "duty"),
    [
        ("1o", "You must follow suit: oros."),
        ("10o", "You must follow suit and beat the sota of oros."),
        ("1c", "You have no copas, so you must win with a trump."),
    ],
)
def test_a_player_is_told_why_some_cards_cannot_be_played(lead, duty):
    own = ["2o", "3o", *(f"{rank}e" for rank in (1, 2, 3, 4, 5, 6, 7)), "2b"]
    rest = [card for card in DECK if card not in (*own, lead)]
    hands = [[lead, *rest[:9]], own, rest[9:19], rest[19:]]
    state = dealt("tute-4p-3", *map(" ".join, hands), shown="12b", actions=lead)
    assert duty_of(state.view(1)) == duty
    assert duty_of(state.view(2)) is None


async def test_a_player_reads_you_where_spectators_read_a_name(arena, site, monkeypatch):
    deal = rig_deal(monkeypatch, "tute-4p-3")
    ana = await new_guest(arena, "Ana")
    table = await against_computer(arena, ana, "tute-4p-3")
    await make_move(arena, ana.person, table.match_id, 0, deal.cards[0][0])
    path = f"/tables/{table.id}/live?match={table.match_id}&index=0"
    for visitor, opening in ((ana, "You lead the "), (None, "Ana leads the ")):
        async with listening(site, path, visitor) as listener:
            assert (await listener.message())["frames"][0]["say"].startswith(opening)


async def test_the_replay_calls_the_computer_what_the_table_did(arena, client, monkeypatch):
    rig_deal(monkeypatch, "tute-4p-3")
    ana = await new_guest(arena, "Ana")
    table = await against_computer(arena, ana, "tute-4p-3")
    live = await client.get(f"/matches/{table.match_id}")
    await resign(arena, ana.person, table.match_id)
    for page in (live, await client.get(f"/matches/{table.match_id}")):
        assert "Ombú deals" in page.text and "Ana &amp; Tala" in page.text
        assert "easy (" not in page.text and page.text.count("Computer: Easy") == 3
