"""The card table, drawn from a view: the same for players, spectators and replays."""

from collections.abc import Collection, Mapping, Sequence
from types import SimpleNamespace
from typing import Any

from markupsafe import Markup

from arena.games import View, get_variant
from arena.site.looks import Question, looks_of
from arena.site.names import Names
from arena.site.table.layout import places_at
from arena.site.templating.drawing import Drawing, filled_in


class TableDrawing:
    """One reader's table, from move to move."""

    def __init__(self, variant: str) -> None:
        self._variant, self._looks = get_variant(variant), looks_of(variant)
        self._drawing = Drawing(f"looks/{self._variant.game}/table.html", "table")
        self.mark = self._drawing.mark

    def update(
        self,
        parts: dict[str, str],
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
    ) -> None:
        """To the table as `view` sees it, with its seat (or seat 0) at the bottom.

        `hands` turns every seat's cards face up, and so is for finished matches only. `playable`
        makes the viewer's cards buttons, and those in `questions` ask before they are played.
        `stopped` is for a match that was left or cancelled in mid-hand.
        `status` replaces the line under the felt, and `plates` the names written on the table.
        `computers` are the seats to mark as such.
        """
        looks, to_act = self._looks, None if stopped else view.to_act
        legal = () if to_act is None else view.legal_actions
        places = places_at(view, looks, hands, legal if playable else None, questions or {})
        scene = SimpleNamespace(
            view=view,
            variant=self._variant,
            looks=looks,
            names=names,
            seating=[(place.seat, place.side, place.position) for place in places],
            to_act=to_act,
            status=status,
            plates=plates or names,
            computers=computers,
            mano=looks.mano(view),
            is_open=hands is not None,
            **looks.drawings,
        )
        by_seat = {
            p.seat: {"seat": p.seat, "side": p.side, "place": p, "is_acting": p.seat == to_act}
            for p in places
        }
        self._drawing.update(parts, scene, by_seat)


def render_table(view: View, names: Names, **options: Any) -> Markup:
    """Whole, and once. The options are those of `TableDrawing.update`."""
    drawing = TableDrawing(view.variant)
    parts: dict[str, str] = {}
    drawing.update(parts, view, names, **options)
    return filled_in(drawing.mark, parts)
