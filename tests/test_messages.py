"""A message is put into words only when its case comes up, so a mistake in it could go unseen for long."""

import ast
from importlib import import_module
from pathlib import Path
from string import Formatter

import pytest

import em_core
from em_core.messages import Template

PACKAGE = Path(em_core.__file__).parent


def is_call(node, *names):
    return isinstance(node, ast.Call) and getattr(node.func, "id", "") in names


def alternatives(node):
    """The node, or each branch of a conditional expression."""
    return alternatives(node.body) + alternatives(node.orelse) if isinstance(node, ast.IfExp) else [node]


def fields_of(template):
    """The parameters that a template needs, also inside a specification. It raises if the braces are wrong."""
    found = set()
    for _, name, specification, _ in Formatter().parse(template):
        if name is not None:
            found |= {name, *fields_of(specification)}
    return found


@pytest.fixture(scope="module")
def sources():
    """The syntax tree of each module of the core that has to do with messages."""
    texts = {path.relative_to(PACKAGE.parent): path.read_text("utf-8") for path in PACKAGE.rglob("*.py")}
    return {
        ".".join(path.with_suffix("").parts).removesuffix(".__init__"): ast.parse(text)
        for path, text in texts.items()
        if "em_core.messages" in text
    }


@pytest.fixture(scope="module")
def templates(sources):
    """The wording of each constant, by its module and name."""
    found = {
        (module, node.targets[0].id): getattr(import_module(module), node.targets[0].id)
        for module, tree in sources.items()
        for node in tree.body
        if isinstance(node, ast.Assign) and is_call(node.value, "Template")
    }
    assert len(found) > 500
    return found


def test_every_template_parses_and_names_its_parameters(templates):
    for place, template in templates.items():
        assert all(name.isidentifier() for name in fields_of(template)), place


def test_every_template_is_used(sources, templates):
    used = set()
    for module, tree in sources.items():
        for node in ast.walk(tree):
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
                used.add((module, node.id))
            elif isinstance(node, ast.ImportFrom):
                used |= {(node.module, alias.name) for alias in node.names}
    assert templates.keys() - used == set()


def test_every_message_is_given_a_template_and_the_parameters_that_it_needs(sources):
    for module, tree in sources.items():
        constants = vars(import_module(module))
        for call in (node for node in ast.walk(tree) if is_call(node, "Message", "refusal")):
            place = f"{module}, line {call.lineno}"
            given = {"points", *(keyword.arg for keyword in call.keywords)}
            is_unpacked = None in given
            for argument in alternatives(call.args[0]):
                assert not isinstance(argument, ast.Constant | ast.JoinedStr), place
                template = constants.get(getattr(argument, "id", None))
                if isinstance(template, Template) and not is_unpacked:
                    assert fields_of(template) <= given, place
