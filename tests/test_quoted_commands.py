"""Every `fenris ...` in the source and the manual is one that the command line takes."""

import ast
import re
import shlex

import click

from fenris.app.cli import fenris
from tests.support import CHECKOUT
from tests.test_docs import PAGES

COMMAND = re.compile(r"(?:^|\$ |\| )(?:sudo )?fenris( .*)?$")


def spans(text):
    return [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", text)]


def strings(node):
    """An f-string's values stand as X."""
    if isinstance(node, ast.JoinedStr):
        yield "".join(p.value if isinstance(p, ast.Constant) else "X" for p in node.values)
    elif isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    else:
        for child in ast.iter_child_nodes(node):
            yield from strings(child)


def arguments(texts):
    return {found[1] or "" for text in texts if (found := COMMAND.search(text))}


def parse(words, *, whole, command=fenris):
    """A mention in a sentence need not be `whole`: it may leave out what the user supplies."""
    if whole and not isinstance(command, click.Group):
        command.make_context("fenris", words)
        return
    context = click.Context(command, **command.context_settings)
    context.allow_interspersed_args = not isinstance(command, click.Group)
    parser = command.make_parser(context)
    try:
        _, rest, _ = parser.parse_args([*words])
    except click.BadOptionUsage:
        _, rest, _ = parser.parse_args(words if whole else [*words, "VALUE"])
    if rest and not isinstance(command, click.Group):
        raise click.UsageError(f"{rest} is left over")
    if rest:
        parse(rest[1:], whole=whole, command=command.commands[rest[0]])


def refusals(quoted, **how):
    found = {}
    for text in quoted:
        try:
            parse(shlex.split(text.removesuffix(" ..."), comments=True), **how)
        except (click.UsageError, KeyError, ValueError) as error:
            found[text] = error
    return found


def test_the_check_refuses_what_the_command_line_does():
    wrong = ["statos", "rec lst", "status --jsn", "sync now", "status --dir x"]
    assert list(refusals([*wrong, "baseline --source", "--dir x sync"], whole=False)) == wrong
    assert list(refusals(["baseline a", "baseline a 1"], whole=True)) == ["baseline a"]


def test_each_command_that_a_message_names_parses():
    files = (CHECKOUT / "fenris").rglob("*.py")
    texts = [text for file in files for text in strings(ast.parse(file.read_text()))]
    quoted = arguments(span for text in texts for span in spans(text))
    assert len(quoted) > 30
    assert refusals(quoted, whole=False) == {}


def test_each_command_in_the_manual_parses():
    mentioned, examples = set(), set()
    for page in PAGES:
        parts = page.read_text().split("```")
        mentioned |= arguments(span for prose in parts[::2] for span in spans(prose))
        examples |= arguments(line for block in parts[1::2] for line in block.splitlines())
    assert len(examples) > 15
    assert refusals(examples, whole=True) == {}
    # Those with brackets or bars give a syntax, which test_docs.py holds against the options.
    assert refusals((m for m in mentioned if not re.search(r"[\[|]", m)), whole=False) == {}
