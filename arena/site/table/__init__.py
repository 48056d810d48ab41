"""The card table, drawn from a view: the same for players, spectators and replays."""

from collections.abc import Collection, Mapping, Sequence

from markupsafe import Markup

from arena.games import View, get_variant
from arena.site.looks import Question, looks_of
from arena.site.names import Names
from arena.site.rendering import render
from arena.site.table.layout import places_at


def render_table(
    view: View,
    names: Names,
    *,
    hands: Sequence[Sequence[str]] | None = None,
    playable: bool = False,
    questions: Mapping[str, Question] | None = None,
    stopped: bool = False,
    status: Markup | None = None,
    plates: Names | None = None,
    computers: Collection[int] = (),
) -> Markup:
    """The table as `view` sees it, with its seat (or seat 0) at the bottom.

    `hands` turns every seat's cards face up, and so is for finished matches only. `playable` makes
    the viewer's cards buttons, and those in `questions` ask before they are played. `stopped` is
    for a match that was left or cancelled in mid-hand.
    `status` replaces the line under the felt, and `plates` the names written on the table.
    `computers` are the seats to mark as such.
    """
    variant, looks = get_variant(view.variant), looks_of(view.variant)
    legal = () if stopped or view.to_act is None else view.legal_actions
    return render(
        f"looks/{variant.game}/table.html",
        view=view,
        variant=variant,
        looks=looks,
        names=names,
        places=places_at(view, looks, hands, legal if playable else None, questions or {}),
        to_act=None if stopped else view.to_act,
        mano=looks.mano(view),
        is_open=hands is not None,
        status=status,
        plates=plates or names,
        computers=computers,
        **looks.drawings,
    )
