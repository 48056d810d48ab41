"""A room before its match: who sits where, the invitation and the terms."""

from markupsafe import Markup

from arena.service.table_views import Table
from arena.site.rendering import render


def render_lobby(table: Table, site_url: str) -> Markup:
    """One element, `#lobby`. A form in it with `data-navigate` must load the page afresh."""
    return render("rooms/lobby.html", table=table, invitation=f"{site_url}/r/{table.code}")
