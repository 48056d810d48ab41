"""A room before its match: who sits where, the invitation and the terms."""

from markupsafe import Markup
from msgspec import Struct

from arena.accounts.names import MAX_NAME_LENGTH
from arena.games import GAMES, VARIANTS, get_variant
from arena.site.i18n import _
from arena.site.rendering import link, render
from arena.site.table.layout import POSITIONS
from arena.site.wording import level_name, variant_name
from arena.tables.pages.variant_form import VariantChoices, variant_choices
from arena.tables.views import Chair, Table, TableTerms

_TURN_SECONDS = (15, 30, 60, 120)


class Place(Struct, frozen=True):
    seat: int
    side: int
    position: str
    chair: Chair | None
    partners: list[str]
    """The names of the people in its side's other seats."""


class TermsFields(Struct, frozen=True):
    variant: VariantChoices
    turn_times: list[tuple[int | str, str]]
    turn_seconds: int | str
    listed: bool


def render_lobby(table: Table, site_url: str) -> Markup:
    """One element, `#lobby`. A form in it with `data-navigate` must load the page afresh."""
    invitation = f"{site_url}/r/{table.code}"
    message = _(
        "Come and play %(game)s with me: %(link)s",
        game=variant_name(table.terms.variant),
        link=invitation,
    )
    return render(
        "tables/rooms/lobby.html",
        table=table,
        places=places_at(table),
        fields=terms_fields(table.terms),
        level=level_name(table.terms.level),
        invitation=invitation,
        # With a plus sign for a space, some of WhatsApp's apps show the plus sign.
        whatsapp=link("https://wa.me/", text=message).replace("+", "%20"),
        max_name_length=MAX_NAME_LENGTH,
    )


def places_at(table: Table) -> list[Place]:
    variant = get_variant(table.terms.variant)
    places = []
    for seat, position in enumerate(POSITIONS[variant.players]):
        partners = [chair.name for own in variant.partners_of(seat) if (chair := table.chairs[own])]
        places.append(Place(seat, variant.side_of(seat), position, table.chairs[seat], partners))
    return places


def terms_fields(terms: TableTerms) -> TermsFields:
    """The other game starts with room for as many people, or for as many as it can seat."""
    players = get_variant(terms.variant).players
    others = [
        min(
            (variant for variant in VARIANTS.values() if variant.game == game),
            key=lambda variant: (variant.players < players, abs(variant.players - players)),
        )
        for game in GAMES
    ]
    choices = variant_choices(terms, *(TableTerms(other.name, terms.level) for other in others))
    times = sorted({*_TURN_SECONDS, terms.turn_seconds or _TURN_SECONDS[0]})
    labels: list[tuple[int | str, str]] = [(s, _("%(seconds)s s", seconds=s)) for s in times]
    labels.append(("", _("No limit")))
    return TermsFields(choices, labels, terms.turn_seconds or "", terms.listed)
