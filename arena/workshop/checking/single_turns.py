"""Every kind of turn, one at a time, and which games they show a bot to play."""

from collections.abc import Sequence

from msgspec.structs import replace

from arena.errors import Phrase
from arena.games import VARIANTS
from arena.games.catalog import FIRST_GAMES
from arena.workshop.checking import wording
from arena.workshop.checking.asking import Asker, Finding
from arena.workshop.checking.situations import Situation

# Lateness and lost connections say nothing of which game a bot was written for.
_OUT_OF_ITS_GAME = (wording.ILLEGAL, wording.FAILED, wording.UNANSWERED, wording.STRAY_LINE)


async def every_kind(asker: Asker, kinds: Sequence[Situation]) -> Finding:
    return await _first_wrong(asker, kinds) or _all_well(asker, kinds)


async def games_played(asker: Asker, kinds: Sequence[Situation]) -> tuple[Finding, list[str]]:
    """For a bot that claims nothing. Returns the finding, and the games that it does not play.

    The first game in which it answers most turns is its own, where a mistake fails it. In any
    other, a mistake only shows that it was not written for that game.
    """
    passed: list[Situation] = []
    left_out: dict[str, Finding] = {}
    for game in FIRST_GAMES:
        turns = [each for each in kinds if VARIANTS[each.turn.variant].game == game]
        if (wrong := await _first_wrong(asker, turns)) is None:
            passed += turns
        elif wrong.trouble in _OUT_OF_ITS_GAME and (passed or await _mostly_wrong(asker, turns)):
            left_out[game] = wrong
        else:
            return wrong, []
    if not passed:
        return left_out[FIRST_GAMES[0]], []
    finding = _all_well(asker, passed)
    notes = [
        Phrase(
            "it names no variants, and is taken not to play %(game)s: %(cause)s",
            game=game,
            cause=wrong.received.partition("\n")[0],
        )
        for game, wrong in left_out.items()
    ]
    return replace(finding, received="\n".join([finding.received, *notes])), list(left_out)


async def _first_wrong(asker: Asker, kinds: Sequence[Situation]) -> Finding | None:
    for situation in kinds:
        if wrong := await asker.ask([situation]):
            return wrong
    return None


async def _mostly_wrong(asker: Asker, turns: Sequence[Situation]) -> bool:
    sample, mistakes = [each for each in turns if each.turn.variant == turns[0].turn.variant], 0
    for situation in sample:
        if wrong := await asker.ask([situation]):
            if wrong.trouble not in _OUT_OF_ITS_GAME:
                return False
            mistakes += 1
    return 2 * mistakes > len(sample)


def _all_well(asker: Asker, kinds: Sequence[Situation]) -> Finding:
    if (variants := len({each.turn.variant for each in kinds})) == 1:
        return asker.all_well(Phrase("%(turns)s turns of 1 variant", turns=len(kinds)))
    sent = Phrase("%(turns)s turns of %(count)s variants", turns=len(kinds), count=variants)
    return asker.all_well(sent)
