"""The fields that choose a game, its options and the computer's level, and how to read them.

A template calls `variant_fields(choices)` from macros/variant.html and links css/variant.css.
"""

from collections.abc import Mapping

from msgspec import Struct

from arena.core import house
from arena.core.errors import Invalid
from arena.games import GAMES, VARIANTS, Variant, get_variant
from arena.site.wording import level_name
from arena.tables.views import TableTerms


class VariantChoices(Struct, frozen=True):
    game: str
    variants: Mapping[str, Variant]
    """What is ticked for each game, the one not chosen too."""
    level: str
    levels: list[tuple[str, str]]
    """As (name, label)."""


def variant_choices(terms: TableTerms, *others: TableTerms) -> VariantChoices:
    """The fields with `terms` ticked. `others` say what to tick under the other games."""
    variants = {game: next(v for v in VARIANTS.values() if v.game == game) for game in GAMES}
    for variant in (get_variant(each.variant) for each in (*others, terms)):
        variants[variant.game] = variant
    levels = [(level, level_name(level)) for level in house.levels()]
    return VariantChoices(get_variant(terms.variant).game, variants, terms.level, levels)


def chosen_terms(form: Mapping[str, str]) -> TableTerms:
    """The variant and level of a posted form, which may instead name a `variant` outright."""
    variant = get_variant(form.get("variant") or _variant_name(form))
    return TableTerms(variant.name, form.get("level") or house.default_level(variant))


def _variant_name(form: Mapping[str, str]) -> str:
    game = form.get("game", "")
    seated = [v for v in VARIANTS.values() if v.game == game]
    seated = [v for v in seated if str(v.players) == form.get(f"{game}-players")]
    # A form also sends the answers that it hides: a target where there is only one, and boxes that
    # do not apply. A name ends in its boxes.
    if len({v.target for v in seated}) > 1:
        seated = [v for v in seated if str(v.target) == form.get(f"{game}-target")]
    fitting = [v.name for v in seated if all(map(form.get, v.name.split("-")[3:]))]
    if not fitting:
        raise Invalid("choose a game, how many play it and what it is played to")
    return max(fitting, key=len)
