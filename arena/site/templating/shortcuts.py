"""Shorter ways through Jinja's commonest steps. A template gives the same text with or without."""

from types import FunctionType
from typing import Any

from jinja2 import nodes
from jinja2.compiler import CodeGenerator, Frame
from jinja2.runtime import Context
from markupsafe import Markup, escape


def output(value: object) -> str:
    """As `escape`, without making a `Markup` of what is about to be joined to the rest."""
    kind = type(value)
    if kind is Markup or (kind is str and (not value or value.isalnum())):  # type: ignore[attr-defined]
        return value  # type: ignore[return-value]
    return str(value) if kind is int else escape(value)


class ShortContext(Context):
    def call(
        self,
        function: Any,
        /,
        *given: Any,
        _loop_vars: Any = None,
        _block_vars: Any = None,
        **named: Any,
    ) -> Any:
        # Jinja marks a function that wants its context by giving it an attribute.
        if type(function) is FunctionType and not function.__dict__:
            return function(*given, **named)
        return super().call(
            function, *given, _loop_vars=_loop_vars, _block_vars=_block_vars, **named
        )


class ShortCode(CodeGenerator):
    def visit_Template(self, node: nodes.Template, frame: Frame | None = None) -> None:
        super().visit_Template(node, frame)
        self.writeline(f"from {__name__} import output as escape")

    def visit_Output(self, node: nodes.Output, frame: Frame) -> None:
        # `{{ "x" if y }}` would otherwise make an undefined value, only to print nothing.
        for child in node.nodes:
            if isinstance(child, nodes.CondExpr) and child.expr2 is None:
                child.expr2 = nodes.Const("", lineno=child.lineno, environment=self.environment)
        super().visit_Output(node, frame)
