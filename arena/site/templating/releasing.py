"""Freeing a page's values as soon as it is drawn.

A template's context keeps its macros, and they keep the context. A server seldom looks for such
cycles, so each would hold all that its page was given.
"""

from collections.abc import Mapping
from contextvars import ContextVar
from typing import Any

from jinja2 import Template
from jinja2.runtime import Context

_contexts: ContextVar[list[Context] | None] = ContextVar("contexts", default=None)


class ReleasingTemplate(Template):
    def new_context(
        self,
        vars: dict[str, Any] | None = None,
        shared: bool = False,
        locals: Mapping[str, Any] | None = None,
    ) -> Context:
        context = super().new_context(vars, shared, locals)
        # One with no values is that of an imported template, which is kept.
        if vars is not None and (made := _contexts.get()) is not None:
            made.append(context)
        return context

    def render(self, *given: Any, **named: Any) -> str:
        made: list[Context] = []
        outer = _contexts.set(made)
        try:
            return super().render(*given, **named)
        finally:
            _contexts.reset(outer)
            for context in made:
                context.vars.clear()
