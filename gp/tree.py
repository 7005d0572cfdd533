"""Immutable trees, stored in prefix order as byte strings so that breeding is mostly slicing."""

import re
import struct
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gp.constants import Constants
from gp.primitives import Primitive, PrimitiveSet, Symbol, choose

MAX_DEPTH, MAX_SIZE = 200, 100_000

RECORD = struct.Struct("=Id")
RECORD_DTYPE = np.dtype([("symbol", "=u4"), ("code", "=f8")])

_NO_DEEPER_THAN = [re.compile(b"[\\x00-\\x%02x]|\\Z" % depth) for depth in range(MAX_DEPTH + 1)]
_EVERY_BYTE = bytes(range(256))
# A table for `bytes.translate` that adds n to every byte starts at n % 256.
_SHIFTS = _EVERY_BYTE * 2


class Node(NamedTuple):
    """A tree in nested form, which is easier to walk and rewrite."""

    symbol: Symbol
    code: float = 0.0
    children: tuple["Node", ...] = ()

    @property
    def label(self) -> str:
        return self.symbol.write(self.code) if isinstance(self.symbol, Constants) else self.symbol.name

    def walk(self) -> Iterator["Node"]:
        """Every node, in prefix order."""
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            stack.extend(reversed(node.children))


class Tree:
    """A typed expression. Call it with a context to evaluate it; `str` gives text that parses back.

    Attributes:
        records: Each node's symbol number and constant code.
        roles: Each node's entry in `PrimitiveSet.roles`.
        depths: Each node's depth; the root's is 1.
    """

    def __init__(self, language: PrimitiveSet, records: bytes, roles: bytes, depths: bytes) -> None:
        self.language, self.records, self.roles, self.depths = language, records, roles, depths

    @classmethod
    def from_prefix(cls, language: PrimitiveSet, nodes: Sequence[tuple[int, float, int]]) -> "Tree":
        """From each node's symbol number, code and depth."""
        records = b"".join([RECORD.pack(number, code) for number, code, _ in nodes])
        return cls(
            language,
            records,
            bytes([language.roles[node[0]] for node in nodes]),
            bytes([n[2] for n in nodes]),
        )

    @classmethod
    def from_root(cls, language: PrimitiveSet, root: Node) -> "Tree":
        numbers = {symbol: number for number, symbol in enumerate(language.symbols)}
        nodes, stack = [], [(root, 1)]
        while stack:
            node, depth = stack.pop()
            nodes.append((numbers[node.symbol], node.code, depth))
            stack.extend((child, depth + 1) for child in reversed(node.children))
        return cls.from_prefix(language, nodes)

    @classmethod
    def joined(cls, language: PrimitiveSet, number: int, arguments: Sequence["Tree"]) -> "Tree":
        """The primitive with this number, applied to trees of the types that it takes."""
        return cls(
            language,
            b"".join([RECORD.pack(number, 0.0), *(tree.records for tree in arguments)]),
            b"".join([bytes([language.roles[number]]), *(tree.roles for tree in arguments)]),
            b"\x01" + _shifted(b"".join([tree.depths for tree in arguments]), 1),
        )

    @property
    def root(self) -> Node:
        stack: list[Node] = []
        for number, code in reversed(list(RECORD.iter_unpack(self.records))):
            symbol = self.language.symbols[number]
            stack.append(Node(symbol, code, tuple(stack.pop() for _ in symbol.arguments)))
        return stack[0]

    @property
    def depth(self) -> int:
        return max(self.depths)

    def symbol(self, position: int) -> Symbol:
        return self.language.symbols[RECORD.unpack_from(self.records, RECORD.size * position)[0]]

    def end(self, position: int) -> int:
        """One past the last node of the subtree at `position`."""
        match = _NO_DEEPER_THAN[self.depths[position]].search(self.depths, position + 1)
        return match.start() if match else len(self)

    def subtree(self, position: int) -> "Tree":
        end = self.end(position)
        return Tree(
            self.language,
            self.records[RECORD.size * position : RECORD.size * end],
            self.roles[position:end],
            _shifted(self.depths[position:end], 1 - self.depths[position]),
        )

    def grafted(self, position: int, donor: "Tree", source: int, max_depth: int) -> "Tree":
        """With the subtree at `position` replaced by the donor's at `source`; itself if that is too big."""
        end, source_end = self.end(position), donor.end(source)
        depths, shift = donor.depths[source:source_end], self.depths[position] - donor.depths[source]
        if (
            max(depths) + shift > min(max_depth, MAX_DEPTH)
            or len(self) - end + position + len(depths) > MAX_SIZE
        ):
            return self
        width = RECORD.size
        return Tree(
            self.language,
            self.records[: width * position]
            + donor.records[width * source : width * source_end]
            + self.records[width * end :],
            self.roles[:position] + donor.roles[source:source_end] + self.roles[end:],
            self.depths[:position] + _shifted(depths, shift) + self.depths[end:],
        )

    def __call__(self, context: object = None) -> object:
        return self._function(context)

    def trace(self, context: object = None) -> dict[int, object]:
        """Evaluate, and give the value of each node that was reached, by prefix position."""
        return self.tracer()(context)

    def tracer(self) -> Callable[[object], dict[int, object]]:
        """`trace` as a function that is far quicker to call many times, from one thread."""
        values: dict[int, object] = {}
        evaluate = _compile(self.root, iter(range(len(self))), values)

        def trace(context: object) -> dict[int, object]:
            values.clear()
            evaluate(context)
            return values.copy()

        return trace

    @cached_property
    def _function(self) -> Callable[[object], object]:
        return _compile(self.root, iter(range(len(self))), None)

    def __str__(self) -> str:
        return self._text

    @cached_property
    def _text(self) -> str:
        symbols, words = self.language.symbols, []
        next_depths = self.depths[1:] + b"\x01"
        for (number, code), depth, next_depth in zip(
            RECORD.iter_unpack(self.records), self.depths, next_depths, strict=True
        ):
            symbol = symbols[number]
            if next_depth > depth:
                words.append("(" + symbol.name)
            else:
                word = symbol.name if isinstance(symbol, Primitive) else symbol.write(code)
                words.append(word + ")" * (depth - next_depth))
        return " ".join(words)

    def __repr__(self) -> str:
        return f"<Tree {self}>"

    def __len__(self) -> int:
        return len(self.roles)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Tree)
            and self.records == other.records
            and self.language.signature == other.language.signature
        )

    def __hash__(self) -> int:
        return hash(self.records)

    def __reduce__(self) -> tuple[object, ...]:
        return Tree, (self.language, self.records, self.roles, self.depths)


def _shifted(depths: bytes, shift: int) -> bytes:
    return depths.translate(_SHIFTS[shift % 256 : shift % 256 + 256])


def _compile(
    node: Node, positions: Iterator[int], values: dict[int, object] | None
) -> Callable[[object], object]:
    position = next(positions)
    evaluate = _apply(node, [_compile(child, positions, values) for child in node.children])
    return evaluate if values is None else lambda context: values.setdefault(position, evaluate(context))


def _apply(node: Node, children: list[Callable[[object], object]]) -> Callable[[object], object]:
    if isinstance(node.symbol, Constants):
        value = node.symbol.value(node.code)
        return lambda context: value
    function = node.symbol.function
    if function is choose:
        condition, yes, no = children
        return lambda context: yes(context) if condition(context) else no(context)
    getters = [
        partial(partial, child) if lazy else child
        for child, lazy in zip(children, node.symbol.lazy, strict=True)
    ]
    if node.symbol.takes_context:
        getters.insert(0, lambda context: context)
    # Calls of a known length are about twice as quick.
    match getters:
        case [first]:
            return lambda context: function(first(context))
        case [first, second]:
            return lambda context: function(first(context), second(context))
        case [first, second, third]:
            return lambda context: function(first(context), second(context), third(context))
    return lambda context: function(*[getter(context) for getter in getters])


def flatten(trees: Sequence[Tree]) -> tuple[NDArray[np.void], NDArray[np.int64]]:
    """All nodes as one array with fields `symbol` and `code`, and where each tree starts and the last ends."""
    records = np.frombuffer(b"".join([tree.records for tree in trees]), RECORD_DTYPE)
    return records, np.cumsum([0, *map(len, trees)], dtype=np.int64)
