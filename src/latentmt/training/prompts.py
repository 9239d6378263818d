"""How each family of pretrained models is told what to translate: a prefix or language tags."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from latentmt.errors import LatentMTError
from latentmt.text.languages import closest_labels, is_known_language, language_name, same_language

_T5_TASK = re.compile(r"translation_(.+)_to_(.+)")
_NLLB_TAG = re.compile(r"[a-z]{3}_[A-Z][a-z]{3}")


@dataclass(frozen=True)
class Prompt:
    prefix: str = ""  # text that goes before the source
    source_tag: str | None = None  # a token that the tokenizer adds to the source
    target_tag: str | None = None  # a token that the translation is made to start with


def _t5_prompt(name: str, config: Any, tokenizer: Any, source: str, target: str) -> Prompt:
    prefix = f"translate {language_name(source)} to {language_name(target)}: "
    directions = []
    for task, settings in (getattr(config, "task_specific_params", None) or {}).items():
        if match := _T5_TASK.fullmatch(task):
            if same_language(match[1], source) and same_language(match[2], target):
                return Prompt(settings.get("prefix", prefix))
            directions.append(f"{match[1]} to {match[2]}")
    if directions:
        raise LatentMTError(
            f"{name} translates {', '.join(directions)}, but not {source} to {target}.\n"
            f"Choose another teacher or, if you fine-tuned it, add translation_{source}_to_{target} "
            "to task_specific_params in its config.json."
        )
    return Prompt(prefix)


def _marian_prompt(name: str, config: Any, tokenizer: Any, source: str, target: str) -> Prompt:
    if tokenizer.separate_vocabs:
        raise LatentMTError(
            f"{name} has two vocabularies, which cannot be converted. Choose another teacher."
        )
    if not _may_cover(tokenizer.source_lang, source):
        raise _lacking(name, f"from {source}")
    tags = [code.strip("><") for code in tokenizer.supported_language_codes]
    if tag := _best_tag(tags, target):
        return Prompt(f">>{tag}<< ")
    declared = tokenizer.target_lang
    if same_language(declared or "", target) or (not tags and _may_cover(declared, target)):
        return Prompt()
    raise _lacking(name, f"into {target}")


def _nllb_prompt(name: str, config: Any, tokenizer: Any, source: str, target: str) -> Prompt:
    # The tokenizer invents tags that it is missing, beyond the rows that the model has.
    tags = [
        token
        for token, index in tokenizer.get_vocab().items()
        if _NLLB_TAG.fullmatch(token) and index < config.vocab_size
    ]
    if not tags:
        raise LatentMTError(f"{name} has no NLLB language tags. Choose a T5, Marian or NLLB teacher.")
    source_tag, target_tag = _best_tag(tags, source), _best_tag(tags, target)
    if not source_tag or not target_tag:
        raise _lacking(name, f"into {target}" if source_tag else f"from {source}")
    return Prompt(source_tag=source_tag, target_tag=target_tag)


def _may_cover(declared: str | None, language: str) -> bool:
    """A Marian model declares languages (de, fr+es), or a group (roa, mul) that it does not list."""
    return not declared or any(
        same_language(label, language) or not (len(label) == 2 or is_known_language(label))
        for label in declared.split("+")
    )


def _best_tag(tags: list[str], language: str) -> str | None:
    """Among a language's tags, the script asked for, or else its usual one."""
    traditional = bool(re.search(r"[-_](hant|tw|hk)", language, re.IGNORECASE))
    romanised = "latn" in language.lower()
    return min(
        closest_labels(tags, language),
        key=lambda tag: (("Hant" in tag) != traditional, ("Latn" in tag) != romanised, len(tag), tag),
        default=None,
    )


def _lacking(name: str, direction: str) -> LatentMTError:
    return LatentMTError(
        f"{name} does not translate {direction}. Check --from and --to, or choose another teacher."
    )


# Keyed by the model_type of a model's config.json.
PROMPTS: dict[str, Callable[[str, Any, Any, str, str], Prompt]] = {
    "t5": _t5_prompt,
    "mt5": _t5_prompt,
    "marian": _marian_prompt,
    "m2m_100": _nllb_prompt,
}
