"""What went wrong with a bot is stored in English, and read in the visitor's language."""

import random

import pytest

from arena.authors.pages.causes import cause_text
from arena.authors.practice import start_practice
from arena.games import DECK
from arena.site.i18n import language
from arena.site.wording import error_text
from tests.authors.pages.reading import text_of
from tests.bots import new_match
from tests.submitted import bot_in, dialled_in, finished

WORDS = ("envido", "real-envido", "truco", "vale-cuatro", "quiero", "paso", "tute", "cambio")


@pytest.fixture
def in_spanish():
    token = language.set("es")
    yield
    language.reset(token)


@pytest.mark.parametrize("variant", ["truco-4p-15", "tute-2p-3"])
def test_every_refusal_reads_from_its_text_as_it_does_at_the_table(in_spanish, variant):
    rng, refusals = random.Random(1), {}
    for _ in range(20):
        state = new_match(variant).state
        while state.to_act is not None:
            tried = map(state.refusal, (*WORDS, *DECK, "a, b: 100%", "it's"))
            refusals |= {str(refusal): refusal for refusal in tried if refusal}
            state.apply(rng.choice(state.legal_actions()))
    assert len({refusal.template for refusal in refusals.values()}) > 6
    for stored, refusal in refusals.items():
        assert cause_text(stored) == error_text(refusal) != stored


@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        (
            "no answer within 2000 ms; the way there and back takes about 9 ms of that",
            "sin respuesta en 2000 ms; la ida y vuelta se lleva unos 9 ms de ese tiempo",
        ),
        (
            "no answer to Describe: the connection was lost: Socket closed",
            "sin respuesta a Describe: se perdió la conexión: Socket closed",
        ),
        (
            'tute-2p-3, in a batch of 8: leading, after a cante\n{"a":"leading"}',
            'tute-2p-3, en un lote de 8: salir, tras un cante\n{"a":"leading"}',
        ),
        ("NameError: name 'x' is not defined, 100% (bot.py, line 3)",) * 2,
    ],
)
def test_our_words_are_translated_and_the_bots_are_not(in_spanish, stored, shown):
    assert cause_text(stored) == shown


async def test_the_pages_of_a_bot_and_its_replays_show_no_english_cause(arena, ada, folder):
    await dialled_in(arena, ada.person, folder)
    ada.headers["accept-language"] = "es"
    passed = text_of((await ada.get("/bots/lince")).text)
    assert "todas legales" in passed and "partidas intercaladas, 1 llamada a la vez" in passed

    (folder.path / "cheat").touch()
    (match_id,) = await start_practice(arena, ada.person, "lince", "truco-2p-15", "random", 1)
    fault = (await finished(arena, match_id)).faults[0]
    await ada.post("/bots/lince/check")
    await bot_in(arena, ada.person, "lince", "down")
    replay = f"/matches/{match_id}?hand={fault.hand}&action={fault.action + 1}&view=all"
    for path in ("/bots/lince", "/bots/lince/faults", replay):
        shown = text_of((await ada.get(path)).text)
        assert "'banana' no es" in shown and "is not a card" not in shown, path
    assert "is not a card" in (await ada.get("/api/v1/bots/lince/faults")).text
