"""Every error that the source raises with advice, found by reading the source."""

import ast
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from sentikappa import errors

ROOT = Path(__file__).parents[2]
ANY_FIELD = "any_field"
"""Stands for a field that the caller names."""


class Raised(NamedTuple):
    file: Path
    code: str
    advice: str
    field: str | None
    kind: type | None


def raised_in(*patterns: str) -> list[Raised]:
    """`patterns` are of paths from the repository's root."""
    files = []
    for pattern in patterns:
        matches = sorted(ROOT.glob(pattern))
        assert matches, f"No file is {pattern}"
        files += matches
    return list(dict.fromkeys(found for file in files for found in _raised(file)))


def findings_of_the_audit() -> list[tuple[str, str]]:
    """The kind and the advice of each finding that names a field."""
    module = ast.parse((ROOT / "sentikappa/datasets/audit.py").read_text())
    return [
        (kind, advice)
        for function in module.body
        for call in ast.walk(function)
        if isinstance(call, ast.Call) and getattr(call.func, "id", None) == "_Found"
        for kind in _texts(call.args[0], [])
        for argument in call.args[2:3]
        for advice in _texts(argument, [*ast.walk(function)])
        if "$" in advice
    ]


def _raised(file: Path) -> Iterator[Raised]:
    module = ast.parse(file.read_text())
    functions = [node for node in ast.walk(module) if isinstance(node, ast.FunctionDef)]
    constants = [node for node in module.body if isinstance(node, ast.Assign)]
    for function in functions:
        scope = [*constants, *ast.walk(function)]
        for call in ast.walk(function):
            if not isinstance(call, ast.Call) or not isinstance(call.func, ast.Name):
                continue
            keywords = {keyword.arg: keyword.value for keyword in call.keywords}
            kind = getattr(errors, call.func.id, None)
            if isinstance(keywords.get("code"), ast.Attribute):
                continue  # It passes on another error, which is found where that is raised.
            if call.func.id == "advising":
                codes = _texts(call.args[0], scope)
            elif isinstance(kind, type) and issubclass(kind, errors.SentikappaError):
                codes = _texts(keywords.get("code"), scope) or [kind.code]
            else:
                continue
            fields = _texts(keywords.get("field"), scope)
            field = fields[0] if fields else ANY_FIELD if "field" in keywords else None
            for advice in _texts(call.args[1], scope) if call.args[1:] else []:
                if advice:
                    path = file.relative_to(ROOT)
                    yield from (Raised(path, x, advice, field, kind) for x in codes)


def _texts(node: ast.expr | None, scope: list[ast.AST]) -> list[str]:
    """The strings that an expression may give. A value within one is 7, or else `ANY_FIELD`."""
    match node:
        case ast.Constant(str(text)):
            return [text]
        case ast.JoinedStr(parts):
            text = ""
            for part in parts:
                filler = ANY_FIELD if text.endswith("$") else " 7"
                text += part.value if isinstance(part, ast.Constant) else filler
            return [text]
        case ast.IfExp(_, one, other):
            return [*_texts(one, scope), *_texts(other, scope)]
        case ast.BinOp(left, ast.Add(), right):
            return [a + b for a in _texts(left, scope) for b in _texts(right, scope)]
        case ast.Name(name):
            values = [
                x.value
                for x in scope
                if isinstance(x, ast.Assign) and getattr(x.targets[0], "id", None) == name
            ]
            return [text for value in values for text in _texts(value, [])]
    return []
