"""Shorter ways through Jinja's commonest steps. A template gives the same text with or without."""

import re
from collections.abc import Callable
from functools import partial
from keyword import iskeyword
from types import BuiltinFunctionType, FunctionType, MethodType
from typing import Any

from jinja2 import nodes
from jinja2.compiler import CodeGenerator, Frame
from jinja2.runtime import Context, Macro
from jinja2.utils import missing
from markupsafe import Markup, escape

_needs_escaping = re.compile("[&<>'\"]").search
_new = str.__new__
_FUNCTIONS = {FunctionType, BuiltinFunctionType, MethodType}


def output(value: object) -> str:
    """As `escape`, without making a `Markup` of what is about to be joined to the rest."""
    kind = type(value)
    if kind is Markup or (kind is str and not _needs_escaping(value)):  # type: ignore[call-overload]
        return value  # type: ignore[return-value]
    return str(value) if kind is int else escape(value)


class ShortMacro(Macro):
    def short(self, /, *given: Any, **named: Any) -> str:
        """For an environment that always escapes."""
        lacking = self._argument_count - len(given)
        if named or lacking < 0 or self.caller or self.catch_kwargs or self.catch_varargs:
            return self(*given, **named)
        return _new(Markup, self._func(*given + (missing,) * lacking))


class ShortContext(Context):
    def callee(self, function: Any, loop_vars: Any, block_vars: Any) -> Callable[..., Any]:
        """What `call` would call, without its looking for every way to want a context."""
        kind = type(function)
        if kind is ShortMacro:
            function = function.short
        # Jinja marks a function that wants its context by giving it an attribute.
        elif kind not in _FUNCTIONS or hasattr(function, "jinja_pass_arg"):
            return partial(self.call, function, _loop_vars=loop_vars, _block_vars=block_vars)
        return function  # type: ignore[no-any-return]


class ShortCode(CodeGenerator):
    def visit_Template(self, node: nodes.Template, frame: Frame | None = None) -> None:
        super().visit_Template(node, frame)
        self.writeline(f"from {__name__} import ShortMacro as Macro, output as escape")

    def visit_Output(self, node: nodes.Output, frame: Frame) -> None:
        # `{{ "x" if y }}` would otherwise make an undefined value, only to print nothing.
        for child in node.nodes:
            if isinstance(child, nodes.CondExpr) and child.expr2 is None:
                child.expr2 = nodes.Const("", lineno=child.lineno, environment=self.environment)
        super().visit_Output(node, frame)

    def visit_Call(self, node: nodes.Call, frame: Frame, forward_caller: bool = False) -> None:
        is_unusual = node.dyn_args or node.dyn_kwargs or any(iskeyword(k.key) for k in node.kwargs)
        if forward_caller or is_unusual:
            super().visit_Call(node, frame, forward_caller=forward_caller)
            return
        self.write("context.callee(")
        self.visit(node.node, frame)
        self.write(", _loop_vars" if frame.loop_frame else ", None")
        self.write(", _block_vars)(" if frame.block_frame else ", None)(")
        for argument in (*node.args, *node.kwargs):
            self.visit(argument, frame)
            self.write(", ")
        self.write(")")

    def _output_child_pre(self, node: nodes.Expr, frame: Frame, finalize: Any) -> None:
        if _is_plain_text(node):
            self.write("(")
        else:
            super()._output_child_pre(node, frame, finalize)


def _is_plain_text(node: nodes.Node | None) -> bool:
    """Whether it only chooses between fixed texts that need no escaping."""
    if isinstance(node, nodes.CondExpr):
        return _is_plain_text(node.expr1) and _is_plain_text(node.expr2)
    is_text = isinstance(node, nodes.Const) and type(node.value) is str
    return is_text and not _needs_escaping(node.value)  # type: ignore[union-attr]
