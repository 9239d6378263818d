"""How each family of pretrained models is told what to translate: a prefix or language tags."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from latentmt.errors import LatentMTError
from latentmt.text.languages import base_code, closest_labels, is_known_language, language_name, same_language
from latentmt.text.normalise import normalise

_FAMILIES = {"t5": "t5", "mt5": "t5", "marian": "marian", "m2m_100": "nllb"}  # by config.json's model_type
_T5_TASK = re.compile(r"translation_(.+)_to_(.+)")
_ROMANCE, _SLAVIC = "an ca co es fr gl ht it la oc pt rm ro sc wa", "be bg bs cs hr mk pl ru sk sl sr uk"
_WEST_GERMANIC, _NORDIC, _CELTIC = "af de en fy lb li nl yi", "da fo is nn no sv", "br cy ga gd gv kw"
_GROUPS = {
    **dict.fromkeys(["roa", "itc", "romance"], _ROMANCE),
    **dict.fromkeys(["gmq", "scandinavia"], _NORDIC),
    **dict.fromkeys(["cel", "celtic"], _CELTIC),
    **{"gmw": _WEST_GERMANIC, "gem": f"{_WEST_GERMANIC} {_NORDIC}", "sla": _SLAVIC},
    **{"zle": "be ru uk", "zlw": "cs pl sk", "zls": "bg bs hr mk sl sr", "bat": "lt lv"},
    **dict.fromkeys(["fiu", "urj"], "et fi hu kv se"),
    **dict.fromkeys(["sh", "hbs"], "bs hr sr"),
    **{"trk": "az ba cv kk ky tk tr tt ug uz", "sem": "am ar he mt ti", "dra": "kn ml ta te"},
    **{
        "grk": "el",
        "euq": "eu",
        "ccs": "ka",
        "cau": "ab ce ka",
        "norway": "nn no",
        "sami": "se",
        "jap": "ja",
    },
}
# OPUS-MT's other groups, whose members are too many to list. Any other label is one language.
_OPEN_GROUPS = (
    "aav afa alv art ber bnt cpf cpp cus iir inc ine map mkh mul nic phi poz pqe pqw sal sit tai taw tut "
    "north_eu"
)
# Tags that name a variety, and the code by which people ask for it.
_VARIETIES = {"pob": "pt-BR", "pbt_Arab": "ps-Arab", "quy_Latn": "qu-Latn", "fuv_Latn": "ff-Latn"}
_MADLAD_TAG = re.compile(r"<2([a-z]{2,3}(?:_\w+)?)>")
_SCRIPT = re.compile(r"[-_@](latn|latin|cyrl|arab|deva|hans|hant)(?![a-z])", re.IGNORECASE)
_NLLB_TAG = re.compile(r"[a-z]{3}_[A-Z][a-z]{3}")


def family_of(name: str, config: Mapping[str, Any]) -> str:
    kind = config.get("model_type")
    if not isinstance(kind, str) or kind not in _FAMILIES:
        found = f"is a {kind} model" if kind else "has no config.json that names a model type"
        raise LatentMTError(f"{name} {found}. A pretrained model must be T5, Marian or NLLB.")
    return _FAMILIES[kind]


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
    def of(
        cls, name: str, config: Mapping[str, Any], settings: Mapping[str, Any], vocabulary: Mapping[str, int]
    ) -> "Abilities":
        """From a model's `config.json`, its `tokenizer_config.json` and the numbers of its pieces."""
        family = family_of(name, config)
        if family == "t5":
            if tags := [tag[1] for tag in map(_MADLAD_TAG.fullmatch, vocabulary) if tag]:
                return cls(name, "madlad", tags=sorted(tags))
            tasks = (config.get("task_specific_params") or {}).items()
            found = ((_T5_TASK.fullmatch(task), own) for task, own in tasks)
            return cls(name, family, [[*task.groups(), own.get("prefix", "")] for task, own in found if task])
        if family == "marian":
            tags = [piece[2:-2] for piece in vocabulary if piece.startswith(">>") and piece.endswith("<<")]
            languages = [settings.get(key) or "" for key in ("source_lang", "target_lang")]
            return cls(name, family, [[*languages, ""]], tags)
        # The tokenizer invents tags that it is missing, beyond the rows that the model has.
        tags = sorted(
            token
            for token, row in vocabulary.items()
            if _NLLB_TAG.fullmatch(token) and row < config["vocab_size"]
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
        prompts = {
            "t5": self._t5_prompt,
            "madlad": self._madlad_prompt,
            "marian": self._marian_prompt,
            "nllb": self._nllb_prompt,
        }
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

    def _madlad_prompt(self, _source: str, target: str) -> Prompt:
        if tag := self._target_tag(target):
            return Prompt(f"<2{tag}> ")
        raise self._lacking(f"into {target}")

    def _marian_prompt(self, source: str, target: str) -> Prompt:
        ((sources, targets, _),) = self.directions
        if not _may_cover(sources, source):
            raise self._lacking(f"from {source}")
        if tag := self._target_tag(target):
            return Prompt(f">>{tag}<< ")
        if same_language(targets, target) or (not self.tags and _may_cover(targets, target)):
            return Prompt()
        raise self._lacking(f"into {target}")

    def _nllb_prompt(self, source: str, target: str) -> Prompt:
        source_tag, target_tag = _best_tag(self.tags, source), self._target_tag(target)
        if not source_tag or not target_tag:
            raise self._lacking(f"into {target}" if source_tag else f"from {source}")
        return Prompt(source_tag=source_tag, target_tag=target_tag)

    def _target_tag(self, target: str) -> str | None:
        tag = _best_tag(self.tags, target)
        if tag and None not in (scripts := {_script(tag), _script(target)}) and len(scripts) > 1:
            raise LatentMTError(
                f"{self.name} does not write the script of {target}, but only {tag}. "
                f"Use --to {base_code(target)} for that, or choose another model."
            )
        return tag

    def _lacking(self, direction: str) -> LatentMTError:
        return LatentMTError(
            f"{self.name} does not translate {direction}. Check --from and --to, or choose another model."
        )


def _may_cover(declared: str, language: str) -> bool:
    """A Marian model declares languages or groups: de, pt_br, fr+es, cat_oci_spa, roa."""
    return not declared or any(_covers(label.lower(), language) for label in declared.split("+"))


def _covers(label: str, language: str) -> bool:
    if same_language(label, language) or label in _OPEN_GROUPS.split():
        return True
    if label in _GROUPS:  # a language that has no two-letter code is too small to be listed there
        return base_code(language) in _GROUPS[label].split() or not is_known_language(language)
    is_list = "_" in label and not re.fullmatch(r"[a-z]{2}_[a-z]{2}", label)  # that is a region
    return is_list and any(_covers(part, language) for part in label.split("_"))


def _script(label: str) -> str | None:
    found = _SCRIPT.search(label)
    return found and found[1].lower().replace("latin", "latn")


def _best_tag(tags: list[str], language: str) -> str | None:
    """Among a language's tags, the script asked for, or else its usual one."""
    wanted = "hant" if re.search(r"[-_](tw|hk)", language, re.IGNORECASE) else None
    wanted = _script(language) or wanted
    labels = {_VARIETIES.get(tag, tag): tag for tag in tags}
    best = min(
        closest_labels(labels, language),
        key=lambda tag: (
            bool(wanted) and _script(tag) != wanted,
            _script(tag) in ("hant", "latn"),
            len(tag),
            tag,
        ),
        default=None,
    )
    return best and labels[best]
