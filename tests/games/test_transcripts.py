"""One whole match of each game, with every change to every seat's view.

After a deliberate change, `python -m tests.games.test_transcripts` writes the files anew.
"""

from pathlib import Path
from random import Random

import pytest
from msgspec.structs import asdict

from tests.games.tables import all_views, random_match

FOLDER = Path(__file__).parent / "transcripts"
SEEDS = {"truco-4p-15-flor": 14, "tute-2p-3": 6, "brisca-4p-1": 1}
# These only grow by the line's own heading, or by its last item.
GROWING = ("actions", "actors", "trick_winners", "drawn")


def changes(now, before):
    def written(name, value):
        if name in GROWING and value:
            return f"{name}+={value[-1]}"
        return f"{name}={','.join(map(str, value)) if isinstance(value, tuple) else value}"

    return " ".join(written(*field) for field in now.items() if field not in before.items())


def transcript(variant):
    """The spectator's view as it changes, and under it what each seat's has besides."""
    lines, earlier = [], {}
    for state, _, deal in random_match(variant, Random(SEEDS[variant])):
        if state.actions:
            lines.append(f"seat {state.actors[-1]}: {state.actions[-1]}")
        else:
            rows = [*deal.cards, *([[deal.shown], deal.stock] if deal.stock else [])]
            lines.append("deal: " + " | ".join(map(" ".join, rows)))
        public, *seats = map(asdict, all_views(state))
        private = [{k: v for k, v in view.items() if v != public[k]} for view in seats]
        for who, fields in [("all", public), *enumerate(private)]:
            if changed := changes(fields, earlier.get(who, {})):
                lines.append(f"  {who}: {changed}")
            earlier[who] = fields
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize("variant", SEEDS)
def test_every_seat_sees_what_it_always_has(variant):
    assert transcript(variant) == (FOLDER / f"{variant}.txt").read_text(encoding="utf-8")


if __name__ == "__main__":
    for name in SEEDS:
        (FOLDER / f"{name}.txt").write_text(transcript(name), encoding="utf-8")
