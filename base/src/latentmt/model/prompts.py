"""How each family of pretrained models is told what to translate: a prefix or language tags."""

import re
from dataclasses import dataclass, field
from typing import Any

from latentmt.errors import LatentMTError
from latentmt.text.languages import base_code, closest_labels, is_known_language, language_name, same_language
from latentmt.text.normalise import normalise

FAMILIES = {"t5": "t5", "mt5": "t5", "marian": "marian", "m2m_100": "nllb"}  # by config.json's model_type
_T5_TASK = re.compile(r"translation_(.+)_to_(.+)")
_ROMANCE, _SLAVIC = "an ca co es fr gl ht it la oc pt rm ro sc wa", "be bg bs cs hr mk pl ru sk sl sr uk"
_WEST_GERMANIC, _NORDIC, _CELTIC = "af de en fy lb li nl yi", "da fo is nn no sv", "br cy ga gd gv kw"
_GROUPS = {
    **dict.fromkeys(["roa", "itc", "romance"], _ROMANCE),
    **dict.fromkeys(["gmq", "scandinavia"], _NORDIC),
    **dict.fromkeys(["cel", "celtic"], _CELTIC),
    **{"gmw": _WEST_GERMANIC, "gem": f"{_WEST_GERMANIC} {_NORDIC}", "sla": _SLAVIC},
    **{"zle": "be ru uk", "zlw": "cs pl sk", "zls": "bg bs hr mk sl sr", "bat": "lt lv"},
}
_REGIONAL_TAGS = {"pob": "pt-BR"}
_NLLB_TAG = re.compile(r"[a-z]{3}_[A-Z][a-z]{3}")


@dataclass(frozen=True)
class Prompt:
    prefix: str = ""  # text that goes before the source
    source_tag: str | None = None  # a token that goes before the source
    target_tag: str | None = None  # a token that the translation is made to start with

    def shown(self, sentence: str) -> str:
        """NLLB learnt from normalised punctuation, and reads typographic marks as unknown."""
        return (
            re.sub(r"\s*—\s*", " - ", normalise(sentence)).replace("–", "-") if self.source_tag else sentence
        )


@dataclass(frozen=True)
class Abilities:
    """What a model's own files say of its languages, kept so that transformers is needed only once."""

    name: str
    family: str
    directions: list[list[str]] = field(default_factory=list)  # each a source, a target and a prefix
    tags: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, name: str, config: Any, tokenizer: Any) -> "Abilities":
        family = FAMILIES[config.model_type]
        if family == "t5":
            tasks = (getattr(config, "task_specific_params", None) or {}).items()
            found = ((_T5_TASK.fullmatch(task), settings) for task, settings in tasks)
            return cls(name, family, [[*task.groups(), own.get("prefix", "")] for task, own in found if task])
        if family == "marian":
            if tokenizer.separate_vocabs:
                raise LatentMTError(
                    f"{name} has two vocabularies, which cannot be converted. Choose another model."
                )
            tags = [code.strip("><") for code in tokenizer.supported_language_codes]
            return cls(name, family, [[tokenizer.source_lang or "", tokenizer.target_lang or "", ""]], tags)
        # The tokenizer invents tags that it is missing, beyond the rows that the model has.
        vocabulary = tokenizer.get_vocab().items()
        tags = sorted(
            token for token, row in vocabulary if _NLLB_TAG.fullmatch(token) and row < config.vocab_size
        )
        if not tags:
            raise LatentMTError(f"{name} has no NLLB language tags. Choose a T5, Marian or NLLB model.")
        return cls(name, family, tags=tags)

    def languages(self, source: str | None, target: str | None) -> tuple[str, str]:
        """Fill in a language that was not given, if the model has only one there."""
        sides: list[set[str]] = [{one[side] for one in self.directions} for side in (0, 1)]
        sides[1].update(self.tags)
        only = [next(iter(side)) if len(side) == 1 and is_known_language(*side) else None for side in sides]
        source, target = source or only[0], target or only[1]
        if not source or not target:
            known = f" It translates {self._listed()}." if self.family == "t5" and self.directions else ""
            raise LatentMTError(f"{self.name} has several languages.{known} Choose with --from and --to.")
        return source, target

    def prompt(self, source: str, target: str) -> Prompt:
        prompts = {"t5": self._t5_prompt, "marian": self._marian_prompt, "nllb": self._nllb_prompt}
        return prompts[self.family](source, target)

    def _listed(self) -> str:
        return ", ".join(f"{source} to {target}" for source, target, _ in self.directions)

    def _t5_prompt(self, source: str, target: str) -> Prompt:
        for own_source, own_target, prefix in self.directions or [[source, target, ""]]:
            if same_language(own_source, source) and same_language(own_target, target):
                return Prompt(prefix or f"translate {language_name(source)} to {language_name(target)}: ")
        raise LatentMTError(
            f"{self.name} translates {self._listed()}, but not {source} to {target}.\n"
            f"Choose another model or, if you fine-tuned it, add translation_{source}_to_{target} "
            "to task_specific_params in its config.json."
        )

    def _marian_prompt(self, source: str, target: str) -> Prompt:
        ((sources, targets, _),) = self.directions
        if not _may_cover(sources, source):
            raise self._lacking(f"from {source}")
        if tag := _best_tag(self.tags, target):
            return Prompt(f">>{tag}<< ")
        if same_language(targets, target) or (not self.tags and _may_cover(targets, target)):
            return Prompt()
        raise self._lacking(f"into {target}")

    def _nllb_prompt(self, source: str, target: str) -> Prompt:
        source_tag, target_tag = _best_tag(self.tags, source), _best_tag(self.tags, target)
        if not source_tag or not target_tag:
            raise self._lacking(f"into {target}" if source_tag else f"from {source}")
        return Prompt(source_tag=source_tag, target_tag=target_tag)

    def _lacking(self, direction: str) -> LatentMTError:
        return LatentMTError(
            f"{self.name} does not translate {direction}. Check --from and --to, or choose another model."
        )


def _may_cover(declared: str, language: str) -> bool:
    """A Marian model declares languages (de, fr+es, pt_br) or groups. Of most groups it lists no members."""
    if not declared or any(same_language(label, language) for label in declared.split("+")):
        return True
    groups = [
        label.lower() for label in declared.split("+") if len(label) > 2 and not is_known_language(label)
    ]
    # A language that has no two-letter code is too small to be listed here.
    return any(
        group not in _GROUPS
        or base_code(language) in _GROUPS[group].split()
        or not is_known_language(language)
        for group in groups
    )


def _best_tag(tags: list[str], language: str) -> str | None:
    """Among a language's tags, the script asked for, or else its usual one."""
    traditional = bool(re.search(r"[-_](hant|tw|hk)", language, re.IGNORECASE))
    romanised = "latn" in language.lower()
    labels = {_REGIONAL_TAGS.get(tag, tag): tag for tag in tags}
    best = min(
        closest_labels(labels, language),
        key=lambda tag: (("Hant" in tag) != traditional, ("Latn" in tag) != romanised, len(tag), tag),
        default=None,
    )
    return best and labels[best]
