"""The file, the form and the API know the same keys, with the same limits."""

import re

from arena.competition.terms import CHOICES, FLAGS, NUMBERS
from tests.leagues.organising import account


async def test_the_form_offers_every_key_within_the_limits_that_the_api_holds(arena, client):
    olga = await account(arena, client, "Olga", "organiser")
    form = await olga.page("/leagues/new")
    assert all(f'name="{key}"' in form for key in (*CHOICES, *FLAGS))
    for key in NUMBERS:
        field = re.search(f'<input[^>]* name="{key}"[^>]*>', form)[0]
        low, high = (re.search(f'{end}="([^"]+)"', field)[1] for end in ("min", "max"))
        keys = {"name": "Cup", "variant": "truco-2p-15", "players": "people"}
        assert (await olga.post("/leagues", **keys, **{key: int(high)}))[key] == int(high)
        refusal = await olga.post("/leagues", 400, **keys, **{key: int(high) + 1})
        assert f"number from {low} to {high}, not {int(high) + 1}" in str(refusal)
