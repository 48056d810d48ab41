"""What a bot's source tells of the modules and files that it may use later, in play."""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence

_Function = ast.FunctionDef | ast.AsyncFunctionDef

_JOINS = ("Path", "join", "joinpath", "with_name", "str", "resolve", "abspath", "glob")
_WRITES = re.compile(r"save|dump|write|touch|^to_|FileHandler|^(basicConfig|connect|replace)$")
_WRITING_MODE = re.compile(r"[bt]?([wax]|rb?\+)[bt+]*")
# Such as `*.json`, which would take in whatever lies beside the bot.
_VAGUE = re.compile(r"\*.*|/.*\*.*")


def imports_in(tree: ast.Module) -> Iterator[tuple[int, str]]:
    """Each name that may be a module, after its packages, with the number of dots before it."""
    for node in (node for statement in _as_imported(tree) for node in ast.walk(statement)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            level, package = getattr(node, "level", 0), getattr(node, "module", None)
            for alias in node.names:
                steps = [*(package.split(".") if package else ()), *alias.name.split(".")]
                for count in range(1, len(steps) + 1):
                    yield level, ".".join(steps[:count])


def paths_in(trees: Sequence[ast.Module], entry_points: Iterable[str]) -> tuple[set[str], set[str]]:
    """Glob patterns of the files that the code names, and of those that it writes.

    A function that only `__main__` or another program calls, to train the bot, say, is left out.
    """
    reader = _Reader(entry_points)
    for tree in trees:
        reader.read(_as_imported(tree))
    while function := reader.next_function():
        reader.enter(function)
    return reader.named, reader.written


def _as_imported(tree: ast.Module) -> list[ast.stmt]:
    def is_main(node: ast.stmt) -> bool:
        return isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'"

    return [node for node in tree.body if not is_main(node)]


def _name_of(node: ast.AST) -> str:
    return getattr(node, "id", None) or getattr(node, "attr", "")


class _Reader:
    """It goes by bare names, whatever their scope, and the latest assignment to one holds."""

    def __init__(self, entry_points: Iterable[str]) -> None:
        self.named: set[str] = set()
        self.written: set[str] = set()
        self._mentioned = set(entry_points)
        self._functions: list[_Function] = []
        self._values: dict[str, str] = {}

    def read(self, nodes: Sequence[ast.AST]) -> None:
        # Without recursion: a generated decision tree may be very deep.
        left = [*reversed(nodes)]
        while left:
            if isinstance(node := left.pop(), _Function):
                self._functions.append(node)
            else:
                self._take(node)
                left += reversed([*ast.iter_child_nodes(node)])

    def next_function(self) -> _Function | None:
        for function in self._functions:
            if function.name in self._mentioned or function.decorator_list or "__" in function.name:
                self._functions.remove(function)
                return function
        return None

    def enter(self, function: _Function) -> None:
        defaults = function.args.defaults
        for argument, default in zip(function.args.args[::-1], defaults[::-1], strict=False):
            self._values[argument.arg] = self._pattern(default)
        self.read(function.body)

    def _take(self, node: ast.AST) -> None:
        self._mentioned.add(_name_of(node))
        if isinstance(node, ast.Assign | ast.AnnAssign) and node.value is not None:
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                if name := _name_of(target):
                    self._values[name] = self._pattern(node.value)
        if isinstance(node, ast.Call):
            self._note(node)
        if isinstance(node, ast.Dict):
            self.named.update(self._files(node.values))

    def _note(self, call: ast.Call) -> None:
        """A file is named when it is given to a function, or when a method of its path is used."""
        name = _name_of(call.func)
        if name in (*_JOINS, "exists") and name != "glob":
            return
        given = [*call.args, *(keyword.value for keyword in call.keywords)]
        owner = [call.func.value] if isinstance(call.func, ast.Attribute) else []
        files = self._files([call] if name == "glob" else [*owner, *given])
        modes = filter(_WRITING_MODE.fullmatch, files if name == "open" else ())
        (self.written if _WRITES.search(name) or any(modes) else self.named).update(files)

    def _files(self, nodes: Iterable[ast.AST]) -> set[str]:
        return {each for each in map(self._pattern, nodes) if each and not _VAGUE.fullmatch(each)}

    def _pattern(self, node: ast.AST) -> str:
        """Empty for what is not known, which at the start of a path stands for the bot's folder."""
        match node:
            case ast.Constant(str(text)) if text.isprintable():
                return text.replace("[", "[[]")
            case ast.Name() | ast.Attribute():
                return self._values.get(_name_of(node), "")
            case ast.JoinedStr([ast.FormattedValue(folder), ast.Constant(str(rest))]) if (
                rest.startswith("/")
            ):
                return self._joined([folder, ast.Constant(rest[1:])])
            case ast.JoinedStr(pieces):
                return "".join(self._pattern(piece) or "*" for piece in pieces)
            case ast.BinOp(left, ast.Div(), right):
                return self._joined([left, right])
            case ast.Call(ast.Attribute(owner, name), arguments) if name in _JOINS:
                return self._joined([*([] if name == "with_name" else [owner]), *arguments])
            case ast.Call(ast.Name(name), arguments) if name in _JOINS:
                return self._joined(arguments)
        return ""

    def _joined(self, steps: Iterable[ast.AST]) -> str:
        return "/".join(filter(None, map(self._pattern, steps)))
