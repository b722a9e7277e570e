"""Borrow a lesson's own simulations without running the lesson."""

import ast
from functools import cache
from types import SimpleNamespace

from course import Lesson


def is_definition(statement):
    """An import, a function, or a constant (a name that starts with a capital)."""
    match statement:
        case ast.Import() | ast.ImportFrom() | ast.FunctionDef():
            return True
        case ast.Assign(targets=[target]) | ast.AnnAssign(target=target):
            return ast.unparse(target).lstrip("(")[0].isupper()
    return False


@cache
def definitions(name):
    """The imports, constants and functions of a Day 15 lesson, as attributes."""
    path = Lesson("day15", name).module
    module = ast.parse(path.read_text("utf-8"))
    module.body = [statement for statement in module.body if is_definition(statement)]
    names = {}
    exec(compile(module, path, "exec"), names)
    return SimpleNamespace(**names)
