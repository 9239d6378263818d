"""The text of one Markdown block: its emphasis, links, code and HTML, written back so that they hold."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from markdown_it.token import Token

from latentmt.documents.inline import (
    Tag,
    Written,
    has_role,
    is_unchanged,
    runs,
    spelled,
    text_of,
    translate_run,
    written,
)
from latentmt.documents.markdown.markup import Environment
from latentmt.documents.markdown.parsing import parse_blocks, parse_inline
from latentmt.documents.markdown.tags import ATTRIBUTE_LIST, part_of
from latentmt.documents.prose import UNSPACED_WORDS
from latentmt.documents.render_context import RenderContext
from latentmt.documents.wrapping import shared_out
from latentmt.text.passage import Part, Role, Verbatim

_ROLES = {
    "hardbreak": Role.END,
    "text_special": Role.BREAK,
    **dict.fromkeys(("footnote_ref", "emoji", "html_inline"), Role.MARK),
}
_SOFT_BREAK = Written(" ", "\n")
_LABELLED_LINK = re.compile(r"\[[^\[\]]++\]\[[^\[\]]++\]")
_SPACES = re.compile(r"(\t[ \t]*)")
_MEANINGFUL = re.compile(r"[\\`*_\[\]<&~${]|!$|#$|(?<![\w:]):(?=\w)|==|\^\^")
_BEGINS_A_BLOCK = re.compile(r"(?m)^(\d*)((?<=\d)[.)]|(?<!\d)[-+#>=:|!%,/;?@^])")


@dataclass(frozen=True)
class InlineText:
    environment: Environment
    is_mdx: bool

    def tokens(self, source: str) -> list[Token]:
        return parse_inline(source, self.environment)

    def translated(self, source: str, context: RenderContext, is_block: bool) -> str | None:
        """None if the translation cannot be written so that it parses to the same elements."""
        tokens = self.tokens(source)
        parts = self._parts(tokens, context)
        pairs = [
            (run, [*_with_addresses_apart(translate_run(run, context))]) for run in runs(parts, Role.END)
        ]
        unwrapped = [part for _, run in pairs for part in run]
        if is_unchanged(unwrapped, self._parts(tokens, context.idle())):
            return source
        for translation in _arrangements([part for pair in pairs for part in _rewrapped(*pair)], unwrapped):
            for candidate in self._spellings(translation, tokens):
                again = self.tokens(candidate)
                is_same_text = (
                    text_of(self._parts(again, context.idle())).split() == text_of(translation).split()
                )
                fits = (
                    self._blocks(candidate) == self._blocks(source) if is_block else _fits_a_line(candidate)
                )
                if is_same_text and fits and _elements(again) == _elements(tokens):
                    return candidate
        return None

    def _spellings(self, parts: list[Part], source: list[Token]) -> Iterator[str]:
        # Escapes would break the bare links that other programs look for, so first try without.
        plain = written(parts, lambda text: re.sub("[<{]", r"\\\g<0>", text) if self.is_mdx else text)
        # A link whose text has stayed is written as it was. MkDocs finds no label that holds code.
        links = {
            f"[{token.meta['text']}{_raw(token)}": token.meta["raw"] for token in source if _is_link(token)
        }
        yield _LABELLED_LINK.sub(lambda link: links.get(link[0], link[0]), plain)
        yield plain
        escaped = written(parts, lambda text: _MEANINGFUL.sub(r"\\\g<0>", text))
        yield escaped
        yield _BEGINS_A_BLOCK.sub(r"\1\\\2", escaped)

    def _blocks(self, text: str) -> list[str]:
        return [token.type for token in parse_blocks(text, {}, self.is_mdx)]

    def _parts(self, tokens: list[Token], context: RenderContext) -> list[Part]:
        parts: list[Part] = []
        remaining = iter(tokens)
        for token in remaining:
            if token.type == "text":
                parts += spelled(token.content, _SPACES, lambda _: " ")
            elif token.type == "softbreak":
                parts.append(_SOFT_BREAK)
            elif token.type == "text_special" and token.content.isprintable():
                parts.append(Written(token.content, token.markup))
            elif token.markup == "autolink":
                closer = next(closer for closer in remaining if closer.type == "link_close")
                parts.append(Tag(Role.WORD, closer.meta["raw"]))
            elif _is_attribute_list(token) and parts and isinstance(element := parts[-1], Tag):
                parts[-1] = replace(element, payload=element.payload + token.content)
            else:
                parts.append(self._tag(token, context))
        return parts

    def _tag(self, token: Token, context: RenderContext) -> Tag:
        if token.type == "image":
            return Tag(Role.WORD, self._image(token, context))
        if token.type == "markup":
            return part_of(token.content, token.meta["is_closed"], context)
        if token.type == "highlight":
            return Tag(Role.OPEN if token.meta["opens"] else Role.CLOSE, token.content, token.content)
        if token.nesting:
            return Tag(Role.OPEN if token.nesting > 0 else Role.CLOSE, _raw(token), token.tag)
        return Tag(_ROLES.get(token.type, Role.WORD), _raw(token))

    def _image(self, token: Token, context: RenderContext) -> str:
        text = token.meta["text"]
        is_nested = "![" in text  # which would double the work at each depth
        translation = None if is_nested else self.translated(text, context, is_block=False)
        if translation is None:
            context.report_kept(text, "this image's description")
        return token.meta["raw"] if translation in (None, text) else f"![{translation}{token.meta['target']}"


def _is_link(token: Token) -> bool:
    return token.type == "link_close" and token.markup != "autolink"


def _is_attribute_list(token: Token) -> bool:
    return token.type == "markup" and bool(ATTRIBUTE_LIST.match(token.content))


def _raw(token: Token) -> str:
    if token.type == "hardbreak":
        return "\\\n" if token.meta["raw"].startswith("\\") else "  \n"
    if token.type == "link_open":
        return "["
    return token.meta["target"] if token.type == "link_close" else token.meta.get("raw", token.markup)


def _with_addresses_apart(parts: list[Part]) -> Iterator[Part]:
    """A compound with a bare address in it would be a link to somewhere else."""
    for before, part in pairwise(["", *parts]):
        is_joined = isinstance(before, Verbatim) and "://" in before and re.match(r"-\w", text_of([part]))
        yield f" {text_of([part])[1:]}" if is_joined else part


def _arrangements(wrapped: list[Part], unwrapped: list[Part]) -> Iterator[list[Part]]:
    """The translation, and then with ever more changed so that Markdown can hold it."""
    yield wrapped
    # Within a word only stars emphasise, and beside punctuation not even they do.
    yield (starred := [_starred(part) for part in wrapped])
    yield [*_spaced(starred)]
    yield [*_spaced([*map(_starred, unwrapped)])]


def _starred(part: Part) -> Part:
    is_emphasis = isinstance(part, Tag) and part.payload in ("_", "__")
    return replace(part, payload="*" * len(part.payload)) if isinstance(part, Tag) and is_emphasis else part


def _spaced(parts: list[Part]) -> Iterator[Part]:
    for before, part in pairwise(["", *parts]):
        follows_word = has_role(part, Role.OPEN, Role.MARK) and text_of([before])[-1:].isalnum()
        if follows_word or (has_role(before, Role.CLOSE, Role.MARK) and text_of([part])[:1].isalnum()):
            yield " "
        yield part


def _rewrapped(source: list[Part], translation: list[Part]) -> list[Part]:
    """Give the translation as many lines as its source had. The breaks that it still has stay."""
    missing = sum(part is _SOFT_BREAK for part in source) - sum(part is _SOFT_BREAK for part in translation)
    # A browser shows a line break as a space, which text without spaces must not gain.
    if not missing or UNSPACED_WORDS.search(text_of(translation)):
        return translation
    words = [at for at, part in enumerate(translation) if part is not _SOFT_BREAK and text_of([part]).strip()]
    breaks = [at for at, part in enumerate(translation) if part is _SOFT_BREAK]
    start = max((at + 1 for at in breaks if words and at < words[0]), default=0)
    stop = min((at for at in breaks if at >= start), default=len(translation))
    first, *others = shared_out(translation[start:stop], [1] * (missing + 1), punctuation_bonus=0)
    wrapped = first + [part for line in others for part in (_SOFT_BREAK, *line)]
    return translation[:start] + wrapped + translation[stop:]


def _elements(tokens: list[Token]) -> Counter[tuple[str, str]]:
    """Without the descriptions and attributes that are translated."""
    return Counter(
        (token.type, token.meta.get("target", "" if token.type == "markup" else token.content))
        for token in tokens
        if token.type not in ("text", "text_special", "softbreak")
    )


def _fits_a_line(text: str) -> bool:
    return not re.search(r"(?:^|\s)#+$", text)
