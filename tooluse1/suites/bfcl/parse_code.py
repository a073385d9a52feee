"""Reading one call in Java or JavaScript with tree-sitter, as upstream does. Each argument stays code, as text."""

from collections.abc import Callable, Iterator
from functools import cache

import tree_sitter_java
import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

from tooluse1.calls.call import Call
from tooluse1.calls.formats.python_calls import MAX_DEPTH, FormatError

MAX_LENGTH = 4_000
"""Ten times the longest right answer. Recovering from syntax errors takes more than linear time."""

_GRAMMARS = {"java": tree_sitter_java, "javascript": tree_sitter_javascript}
_VERBATIM = ("identifier", "class_literal", "type_identifier", "method_invocation")


def decode(source: str, language: str) -> list[Call]:
    """The first call in `source`."""
    if len(source) > MAX_LENGTH:
        raise FormatError(f"is longer than {MAX_LENGTH:,} characters")
    root = Parser(_grammar(language)).parse(source.encode(errors="replace")).root_node
    nodes = list(_walk(root, 0))
    if any(node.is_error for node in nodes):
        raise FormatError(f"is not valid {'Java' if language == 'java' else 'JavaScript'} syntax")
    call = _java_call(nodes, source) if language == "java" else _javascript_call(root)
    if call is None:
        raise FormatError("holds no call")
    return [call]


@cache
def _grammar(language: str) -> Language:
    return Language(_GRAMMARS[language].language())


def _walk(node: Node, depth: int) -> Iterator[Node]:
    if depth > MAX_DEPTH:
        raise FormatError(f"nests values more than {MAX_DEPTH} deep")
    yield node
    for child in node.children:
        yield from _walk(child, depth + 1)


def _arguments(
    node: Node, text: Callable[[Node], str], value: Callable[[Node], str], unnamed: tuple[str, ...]
) -> dict[str, str]:
    """An argument without a name is dropped, unless it is of an `unnamed` kind: then it spoils the call."""
    pairs = [
        (text(child.children[0]), value(child.children[2])) if child.type not in unnamed else ("", value(child))
        for child in node.children
        if child.type in ("assignment_expression", *unnamed)
    ]
    if len(dict(pairs)) < len(pairs):
        raise FormatError("gives an argument twice, or several without names")
    return dict(pairs)


def _java_call(nodes: list[Node], source: str) -> Call | None:
    def text(node: Node | None) -> str:
        if node is None:
            raise FormatError("creates an array without listing its elements")
        # Officially the text is cut at byte offsets, so what follows a letter outside ASCII is misread.
        return source[node.start_byte : node.end_byte]

    def spelt(node: Node | None) -> str:
        if node is None or node.type in (*_VERBATIM, "string_literal", "character_literal") or not node.children:
            return text(node)
        field = node.child_by_field_name
        if node.type == "array_creation_expression":
            return f"new {spelt(field('type'))}[]{spelt(field('value'))}"
        if node.type == "object_creation_expression" and (given := field("arguments")):
            inside = (spelt(child) for child in given.children if child.type not in (",", "(", ")"))
            return f"new {spelt(field('type'))}({', '.join(inside)})"
        return "".join(map(spelt, node.children))

    def value(node: Node) -> str:
        return text(node)[1:-1] if node.type in ("string_literal", "character_literal") else spelt(node)

    for node in nodes:
        if node.type == "method_invocation" and (given := node.child_by_field_name("arguments")):
            name = ".".join(map(text, filter(None, map(node.child_by_field_name, ("object", "name")))))
            return Call(name, _arguments(given, text, value, ("identifier", "class_literal")))
    return None


def _javascript_call(root: Node) -> Call | None:
    def text(node: Node) -> str:
        return (node.text or b"").decode(errors="replace")

    def value(node: Node) -> str:
        code = text(node)
        return code[1:-1] if code[:1] in "\"'" and code.endswith(code[:1]) else code

    for statement in root.children:
        for node in statement.children if statement.type == "expression_statement" else ():
            if node.type == "call_expression":
                return Call(text(node.children[0]), _arguments(node.children[1], text, value, ("identifier", "true")))
    return None
