"""A template that is drawn again and again, in parts: each of its blocks, and what is around them.

A part is drawn only when a variable that it names has changed. It must therefore depend on nothing
else: not on what the template sets outside it, and not on a value that is changed in place.
In the text around it, it is a mark, `<#name>`. No visitor's text can pass for one, since its `<` is
escaped.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from operator import attrgetter
from types import SimpleNamespace
from typing import Any

from jinja2 import nodes
from jinja2.runtime import Context
from markupsafe import Markup

from arena.site.rendering import environment

_MARK = re.compile(r"<#(\w+)>")
# Each changes often, so a part depends only on the attributes that it names.
_BY_ATTRIBUTE = ("view", "moment", "place", "feed", "table")

_Draw = Callable[[Context], Iterator[str]]


class _Part:
    def __init__(self, draw: _Draw, source: list[nodes.Node]) -> None:
        self.draw = draw
        self._paths = sorted({path for node in source for path in _paths_in(node)})
        self.inputs: Callable[[SimpleNamespace], object] = self._find_inputs

    def _find_inputs(self, scene: SimpleNamespace) -> object:
        """The first scene tells which of the names are variables."""
        given = [path for path in self._paths if _has(scene, path)]
        self.inputs = attrgetter(*given) if given else lambda _: None
        return self.inputs(scene)


class _Plan:
    """What is known of a template from its source, and from those that it extends."""

    def __init__(self, name: str) -> None:
        jinja = environment()
        self.constants: dict[str, Any] = dict(jinja.globals)
        self.blocks: dict[str, _Part] = {}
        while True:
            template, source = jinja.get_template(name), _parsed(name)
            for block in source.find_all(nodes.Block):
                self.blocks.setdefault(block.name, _Part(template.blocks[block.name], block.body))
            for taken in source.find_all(nodes.FromImport):
                module = jinja.get_template(taken.template.as_const()).module
                for each in taken.names:
                    theirs, ours = (each, each) if isinstance(each, str) else each
                    self.constants.setdefault(ours, getattr(module, theirs))
            if (extends := source.find(nodes.Extends)) is None:
                break
            name = extends.template.as_const()
        self.around = _Part(template.root_render_func, source.body)


_plan = cache(_Plan)


class Drawing:
    """For one reader. Every scene of a template must have the same variables."""

    def __init__(self, template: str, name: str) -> None:
        self.mark = Markup(f"<#{name}>")
        self._name = name
        self._plan = _plan(template)
        jinja = environment()
        self._context = jinja.context_class(jinja, self._plan.constants, template, {})
        self._slots: list[tuple[str, _Part, int | None]] = []
        self._inputs: dict[str, object] = {}

    def update(
        self,
        parts: dict[str, str],
        scene: SimpleNamespace,
        by_seat: Mapping[int, Mapping[str, object]] = {},
    ) -> None:
        """Brings `parts` up to date, which must be the same each time.

        A block that is `scoped` is drawn for the `seat` of its loop, with what `by_seat` adds.
        """
        plan, context, known, variables = self._plan, self._context, self._inputs, vars(scene)
        inputs = plan.around.inputs(scene)
        if known.get(self._name, known) != inputs:
            self._slots = []
            context.vars = dict(variables)
            context.blocks = {block: [partial(self._leave_slot, block)] for block in plan.blocks}
            parts[self._name], known[self._name] = "".join(plan.around.draw(context)), inputs
            # They refer to this, which would then wait for a full collection of garbage.
            context.blocks = {}
        context.vars = variables
        for name, part, seat in self._slots:
            if seat is not None:
                variables.update(by_seat[seat])
            inputs = part.inputs(scene)
            if known.get(name, known) != inputs:
                parts[name], known[name] = "".join(part.draw(context)), inputs

    def _leave_slot(self, block: str, context: Context) -> Iterator[str]:
        seat = context.get("seat")
        name = block if seat is None else f"{block}{seat}"
        self._slots.append((name, self._plan.blocks[block], seat))
        yield f"<#{name}>"


def filled_in(text: str, parts: Mapping[str, str]) -> Markup:
    """As the browser does it."""
    return Markup(_MARK.sub(lambda mark: filled_in(parts[mark[1]], parts), text))


def _parsed(name: str) -> nodes.Template:
    jinja = environment()
    assert jinja.loader is not None
    return jinja.parse(jinja.loader.get_source(jinja, name)[0])


def _paths_in(node: nodes.Node) -> Iterator[str]:
    """Such as `names` and `view.score`, also from what it includes. Blocks speak for themselves."""
    match node:
        case nodes.Getattr(node=nodes.Name(name=name), attr=attribute) if name in _BY_ATTRIBUTE:
            yield f"{name}.{attribute}"
        case nodes.Name(name=name):
            yield name
        case nodes.Include(template=included):
            yield from _paths_in(_parsed(included.as_const()))
        case nodes.Block():
            pass
        case _:
            for child in node.iter_child_nodes():
                yield from _paths_in(child)


def _has(scene: SimpleNamespace, path: str) -> bool:
    name, _, attribute = path.partition(".")
    return hasattr(scene, name) and (not attribute or hasattr(getattr(scene, name), attribute))
