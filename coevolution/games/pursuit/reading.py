"""Making trees readable: simplified for their world, and set out as if and else."""

from collections.abc import Iterator, Mapping

import gp
from coevolution.games.pursuit import perception
from coevolution.games.pursuit.language import less_than, md
from gp.simplification import constant, has_effects
from pursuit_env import Line, Rules


def simplify(tree: gp.Tree, rules: Rules) -> gp.Tree:
    """A tree, often far smaller, that plays and shouts exactly as this one does under these rules."""
    params = rules.params

    def rewrite(node: gp.Node) -> gp.Node:
        if not isinstance(node.symbol, gp.Primitive) or node.symbol.function not in (md, less_than):
            return node
        a, b = (c.symbol.value(c.code) if isinstance(c.symbol, gp.Constants) else None for c in node.children)
        if node.symbol.function is md and isinstance(a, tuple) and isinstance(b, tuple):
            x, y, other_x, other_y = (perception.on_board(coordinate, params) for coordinate in a + b)
            return (
                constant(tree.language, "Length", perception.distance(x, y, other_x, other_y, params)) or node
            )
        same = node.children[0] == node.children[1]
        distance_below_zero = b == 0 and node.children[0].label == "MD"
        if node.symbol.function is less_than and (same or distance_below_zero) and not has_effects(node):
            return constant(tree.language, "bool", False) or node
        return node

    return gp.simplify(tree, rewrite)


def outline(tree: gp.Tree, reached: Mapping[int, object] | None = None) -> list[Line]:
    """The tree as lines of if and else. `reached`, from `Tree.trace`, marks the lines that were taken."""
    return list(_statement(tree.root, 0, 0, reached or {}))


def _statement(node: gp.Node, position: int, depth: int, reached: Mapping[int, object]) -> Iterator[Line]:
    starts = [position + 1]
    for child in node.children:
        starts.append(starts[-1] + sum(1 for _ in child.walk()))
    if node.label == "Shout":
        yield Line(depth, f"shout {node.children[0].label}", position in reached)
        yield from _statement(node.children[1], starts[1], depth, reached)
    elif node.label in ("IfThenElse", "IfThenElseShout"):
        yield Line(depth, f"if {_expression(node.children[0])}:", starts[1] in reached)
        if node.label == "IfThenElseShout":
            yield Line(depth + 1, f"shout {node.children[3].label}", starts[1] in reached)
        yield from _statement(node.children[1], starts[1], depth + 1, reached)
        if node.children[2].label in ("IfThenElse", "IfThenElseShout"):
            first, *rest = _statement(node.children[2], starts[2], depth, reached)
            yield from (first._replace(text="el" + first.text), *rest)
        else:
            yield Line(depth, "else:", starts[2] in reached)
            yield from _statement(node.children[2], starts[2], depth + 1, reached)
    else:
        yield Line(depth, _expression(node), position in reached)


def _expression(node: gp.Node) -> str:
    parts = [_expression(child) for child in node.children]
    match node.label:
        case "LessThan":
            return f"{parts[0]} < {parts[1]}"
        case "IfThenElse":
            return f"({parts[1]} if {parts[0]} else {parts[2]})"
        case "MD":
            return f"distance({parts[0]}, {parts[1]})"
    if node.label.startswith("CellOf"):
        name = node.label.removeprefix("CellOf")
        return name if parts in ([], ["Continue"]) else f"{name}.{parts[0]}"
    return f"{node.label}({', '.join(parts)})" if parts else node.label
