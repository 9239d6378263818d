"""ICU messages. The words around a plural or select move into each branch, to make it a whole sentence."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from math import prod

from latentmt.documents.catalogues.plurals import CATEGORIES, counts_by_category, number_of, source_categories
from latentmt.documents.inline import Kept, Tag, is_unchanged, shown, text_of, unpacked
from latentmt.documents.render_context import joined
from latentmt.text.passage import Markup, Part, Role

MAX_SENTENCES = 64  # that one sentence may be multiplied into
MAX_DEPTH = 16

_CHOICE = re.compile(r"\{\s*([\w.-]+)\s*,\s*(plural|selectordinal|select)\s*,\s*(offset:\s*\d+)?")
_BRANCH = re.compile(r"\s*=?[\w.-]+\s*\{")
_CHOICE_END = re.compile(r"\s*\}")
_SPECIAL = re.compile(r"''|'[{}#](?>[^']|'')*+'|\{(?>[^{}]|\{[^{}]*\})*+\}|[{}#]")
_SENTENCE_GAP = re.compile(r"(?:(?<=\w{3}[.!?])|(?<=^[.!?]))( +)(?![a-z])")


class MessageError(Exception):
    """Why a message cannot be translated safely, as a clause."""


@dataclass(frozen=True, eq=False, slots=True)
class _Count(Kept):
    """A #, which means the number of the plural that it stands in."""

    choice: "_Choice" = field(kw_only=True)


@dataclass(eq=False)
class _Choice:
    variable: str
    is_plural: bool
    has_offset: bool
    head: str
    branches: list[tuple[str, list["_Node"]]]  # each with its keyword and opening brace
    tail: str = "}"

    @property
    def is_ordinal(self) -> bool:
        return re.search(r",\s*selectordinal\s*,", self.head) is not None


_Node = Part | _Choice
_Translate = Callable[[list[Part], str], list[Part]]  # with a number for its count


def has_branches(parts: list[Part]) -> bool:
    return bool(_CHOICE.search(text_of(parts)))


def translate_branches(
    parts: list[Part], translate: _Translate, repeats_markup: bool, language: str
) -> list[Part]:
    parser = _Parser(parts)
    nodes = parser.whole()
    writer = _Writer(translate, repeats_markup, language, doubles_apostrophes="''" in parser.text)
    for choice in parser.choices:
        writer.has_changed |= _take_categories(choice, language, repeats_markup)
    translation = unpacked(writer.message(nodes, None))
    return translation if writer.has_changed else parts


def without_branches(message: str) -> str:
    """The words of all branches, with a plain placeholder for each choice."""

    def flat(nodes: list[_Node]) -> Iterator[str]:
        for node in nodes:
            if isinstance(node, _Choice):
                yield f"{{{node.variable}}}"
                yield from (text for _, branch in node.branches for text in flat(branch))
            else:
                yield shown([node])

    return " ".join(flat(_Parser([message]).whole()))


def _take_categories(choice: _Choice, language: str, repeats_markup: bool) -> bool:
    """Give a plural the language's categories, and say whether that has changed it."""
    branches = {_keyword(typed): (typed, nodes) for typed, nodes in choice.branches}
    if not choice.is_plural or "other" not in branches:
        return False
    # In ICU only =0 stands for nought. A singular shows its count if it has all that the plural has.
    forms = {name: _placeholders(nodes) for name, (_, nodes) in branches.items() if name in ("one", "other")}
    gap = branches["other"][0].partition("other")[0] or " "
    exact = {int(name[1:]) for name in branches if name[0] == "=" and name[1:].isdecimal()}
    taken = [branch for name, branch in branches.items() if name not in CATEGORIES]
    for name, source in source_categories(forms, language, choice.is_ordinal, exact).items():
        typed, nodes = branches[source]
        counts = counts_by_category(language, choice.is_ordinal)[name]
        if name not in branches and (counts == [1] or (counts and exact.issuperset(counts))):
            continue  # the source has no better words for these counts
        if name != source and not repeats_markup and any(isinstance(node, Tag) for node in nodes):
            taken += [branches[name]] if name in branches else []  # XLIFF wants each id once
        else:
            taken.append(
                (branches[name][0] if name in branches else f"{gap}{name}{typed.partition(source)[2]}", nodes)
            )
    if dict(taken) == dict(choice.branches):
        return False
    choice.branches = taken
    return True


def _keyword(typed: str) -> str:
    return typed.removesuffix("{").strip()


def _placeholders(nodes: list[_Node]) -> str:
    return "{n}" * any(isinstance(node, Markup) and node.role is Role.NUMBER for node in nodes)


class _Parser:
    def __init__(self, parts: list[Part]) -> None:
        self._atoms = [atom for part in parts for atom in (part if isinstance(part, str) else [part])]
        self.text = "".join(atom if isinstance(atom, str) else "\ufffc" for atom in self._atoms)
        self.position = 0
        self.choices: list[_Choice] = []

    def whole(self) -> list[_Node]:
        nodes = self.message(None, 0)
        if self.position < len(self.text):
            raise MessageError("its ICU syntax has a stray }")
        return nodes

    def message(self, plural: _Choice | None, depth: int) -> list[_Node]:
        """Read up to the brace that ends the branch."""
        nodes: list[_Node] = []
        while found := _SPECIAL.search(self.text, self.position):
            nodes += self._up_to(found.start())
            if found[0] == "}":
                return nodes
            if choice := _CHOICE.match(self.text, self.position):
                nodes.append(self._choice(choice, depth + 1))
                continue
            if found[0] == "{":
                raise MessageError("its ICU syntax has a { that is never closed")
            typed = self._up_to(found.end())
            if found[0] == "''":
                nodes.append("'")
            elif found[0] == "#":
                nodes.append(_Count(Role.NUMBER, typed, choice=plural) if plural else "#")
            else:
                is_count = plural and found[0][1:-1].split(",")[0].strip() == plural.variable
                nodes.append(Kept(Role.NUMBER if is_count else Role.WORD, typed))
        return nodes + self._up_to(len(self.text))

    def _choice(self, head: re.Match[str], depth: int) -> _Choice:
        if depth > MAX_DEPTH:
            raise MessageError(f"its ICU branches are nested over {MAX_DEPTH} deep")
        choice = _Choice(head[1], head[2] != "select", bool(head[3]), head[0], [])
        self.choices.append(choice)
        self.position = head.end()
        while keyword := _BRANCH.match(self.text, self.position):
            self.position = keyword.end()
            choice.branches.append((keyword[0], self.message(choice if choice.is_plural else None, depth)))
            self.position += 1
        if not choice.branches or not (tail := _CHOICE_END.match(self.text, self.position)):
            raise MessageError(f"its ICU {head[2]} is malformed")
        choice.tail, self.position = tail[0], tail.end()
        return choice

    def _up_to(self, end: int) -> list[Part]:
        start, self.position = self.position, end
        return joined(self._atoms[start:end])


@dataclass
class _Writer:
    translate: _Translate
    repeats_markup: bool
    language: str
    doubles_apostrophes: bool
    has_changed: bool = False
    numbers: dict[_Choice | None, str] = field(default_factory=dict)  # that select the branches at hand

    def message(self, nodes: list[_Node], plural: _Choice | None) -> list[Part]:
        return [part for sentence in _sentences(nodes) for part in self._sentence(sentence, plural)]

    def _sentence(self, nodes: list[_Node], plural: _Choice | None) -> list[Part]:
        choices = [node for node in nodes if isinstance(node, _Choice)]
        if not choices or not self._can_multiply(nodes, choices):
            return self._whole(
                [
                    Kept(Role.WORD, unpacked(self._choice(node, [], [], plural)))
                    if isinstance(node, _Choice)
                    else node
                    for node in nodes
                ],
                plural,
            )
        # Selects go outside, since only a plural's own branches can hold its #.
        choice = min(choices, key=lambda choice: choice.is_plural)
        at = nodes.index(choice)
        return self._choice(choice, nodes[:at], nodes[at + 1 :], plural)

    def _can_multiply(self, nodes: list[_Node], choices: list[_Choice]) -> bool:
        has_tags = any(isinstance(node, Markup) and not isinstance(node, Kept) for node in nodes)
        offsets = [choice.has_offset for choice in choices if choice.is_plural]
        # With an offset, # has no other spelling, so it cannot move into another choice.
        is_pinned = (len(offsets) > 1 and any(offsets)) or any(
            isinstance(node, _Count) and node.choice.has_offset for node in nodes
        )
        return _variants(nodes) <= MAX_SENTENCES and not is_pinned and (self.repeats_markup or not has_tags)

    def _choice(
        self, choice: _Choice, before: list[_Node], after: list[_Node], plural: _Choice | None
    ) -> list[Part]:
        inner = choice if choice.is_plural else None
        branches = []
        for typed, nodes in choice.branches:
            name = _keyword(typed)
            number = name[1:] if name[1:].isdecimal() else number_of(name, self.language, choice.is_ordinal)
            self.numbers[choice] = "" if choice.has_offset else number
            branches.append(self.message([*before, *nodes, *after], inner))
        shared = _up_to_outer_count(branches, choice)
        parts: list[Part] = [*branches[0][:shared], choice.head]
        for (keyword, _), branch in zip(choice.branches, branches, strict=True):
            parts += keyword, *(_settled(part, choice) for part in branch[shared:]), "}"
        return [*parts, choice.tail]

    def _whole(self, sentence: list[Part], plural: _Choice | None) -> list[Part]:
        counts = [part for part in sentence if isinstance(part, _Count)]
        translation = self.translate(sentence, self.numbers.get(counts[0].choice if counts else plural, ""))
        self.has_changed |= not is_unchanged(unpacked(translation), unpacked(sentence))
        return [self._quoted(part, plural) if isinstance(part, str) else part for part in joined(translation)]

    def _quoted(self, text: str, plural: _Choice | None) -> str:
        text = re.sub("'" if self.doubles_apostrophes else r"'(?![\w\s])|(?<=')'|^'", "''", text)
        return re.sub(r"[{}#](?:[{}#]|'')*" if plural else r"[{}](?:[{}]|'')*", r"'\g<0>'", text)


def _sentences(nodes: list[_Node]) -> Iterator[list[_Node]]:
    """Sentences are multiplied one by one, and the gaps between them come as sentences too."""
    pieces: list[tuple[bool, _Node]] = []
    has_choices = any(isinstance(node, _Choice) for node in nodes)
    for node in nodes:
        split: Sequence[_Node] = (
            _SENTENCE_GAP.split(node) if has_choices and isinstance(node, str) else [node]
        )
        pieces += [(index % 2 == 1, piece) for index, piece in enumerate(split)]
    return ([node for _, node in group] for _, group in groupby(pieces, lambda piece: piece[0]))


def _variants(nodes: list[_Node]) -> int:
    """A choice of one branch counts as two, as it too makes the message deeper."""
    choices = (node for node in nodes if isinstance(node, _Choice))
    return prod(max(2, sum(_variants(branch) for _, branch in choice.branches)) for choice in choices)


def _up_to_outer_count(branches: list[list[Part]], choice: _Choice) -> int:
    """How many parts to write before a choice, so that an outer plural's # stays outside it."""
    shared = 0
    for at, (first, *others) in enumerate(zip(*branches, strict=False)):
        is_own = isinstance(first, _Count) and first.choice is choice
        if is_own or any(other != first for other in others) or re.search("[{#]", text_of([first])):
            break
        if isinstance(first, _Count):
            shared = at + 1
    return shared


def _settled(part: Part, choice: _Choice) -> Part:
    """Within another choice than its own, a # has to be spelled out."""
    if not isinstance(part, _Count):
        return part
    return Kept(
        Role.NUMBER, part.payload if part.choice is choice else [f"{{{part.choice.variable}, number}}"]
    )
