"""Converting a pretrained model for CTranslate2, in int8."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from latentmt.engines.ctranslate.pretrained_model import DESCRIPTION, TOKENIZER, first_line
from latentmt.errors import LatentMTError, require_extra
from latentmt.files import write_json, written_aside
from latentmt.model.prompts import FAMILIES, Abilities, Prompt

_T5_MAX_TOKENS = 512  # T5 has no table of positions to set a limit; this is the length it was trained on.


class Examined(NamedTuple):
    tokenizer: Any
    abilities: Abilities
    prompt: Prompt
    max_tokens: int


def convert_pretrained(
    name: str, folder: Path, source_language: str | None, target_language: str | None
) -> None:
    """Convert a hub model or a local folder."""
    require_extra("hub", "Converting a pretrained model", "ctranslate2")
    tokenizer, abilities, prompt, max_tokens = examined(name, source_language, target_language)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with written_aside(folder) as aside:
        _converter(name, tokenizer).convert(str(aside))
        tokenizer.save_pretrained(aside / TOKENIZER)
        facts = {"name": name, "max_tokens": max_tokens, "prompt": asdict(prompt)}
        write_json(aside / DESCRIPTION, facts | {"abilities": asdict(abilities)})


def examined(name: str, source_language: str | None, target_language: str | None) -> Examined:
    """Check a model's family and languages, without loading its weights."""
    require_extra("hub", "Loading a pretrained model", "transformers", "torch")
    os.environ.setdefault(
        "DISABLE_SAFETENSORS_CONVERSION", "1"
    )  # or loading asks the hub to convert old weights
    from transformers import AutoConfig, PreTrainedConfig

    with _loading(name):
        family = PreTrainedConfig.get_config_dict(name)[0].get("model_type")
        if family not in FAMILIES:
            found = f"is a {family} model" if family else "has no config.json that names a model type"
            raise LatentMTError(f"{name} {found}. A pretrained model must be T5, Marian or NLLB.")
        config = AutoConfig.from_pretrained(name, trust_remote_code=False)
        tokenizer = _load_tokenizer(name)
        abilities = Abilities.of(name, config, tokenizer)
        prompt = abilities.prompt(*abilities.languages(source_language, target_language))
    return Examined(tokenizer, abilities, prompt, getattr(config, "max_position_embeddings", _T5_MAX_TOKENS))


def loaded(model_class: Any, name: str, **options: Any) -> Any:
    """With trust_remote_code unset, transformers would offer to run the model's own code."""
    with _loading(name):
        return model_class.from_pretrained(name, trust_remote_code=False, **options)


@contextmanager
def _loading(name: str) -> Iterator[None]:
    try:
        yield
    except LatentMTError:
        raise
    except Exception as error:  # The hub's client and the file parsers share no error type.
        cause = (
            f"Cannot load {name}" if Path(name).is_dir() else f"{name} is no folder, and cannot be fetched"
        )
        raise LatentMTError(
            f"{cause}: {first_line(error)}\n"
            "Check the connection and the name: a hub id such as google-t5/t5-small, or a whole model folder."
        ) from None


def _load_tokenizer(name: str) -> Any:
    from transformers import AutoTokenizer

    with warnings.catch_warnings():
        # Marian's tokenizer asks for a punctuation normaliser that its encoding never calls.
        warnings.filterwarnings("ignore", "Recommended: pip install sacremoses")
        return AutoTokenizer.from_pretrained(name, trust_remote_code=False)


def _converter(name: str, tokenizer: Any) -> Any:
    from ctranslate2.converters import TransformersConverter

    from latentmt.engines.ctranslate.transformer_conversion import quantise

    class Converter(TransformersConverter):  # type: ignore[misc]
        def load_model(self, model_class: Any, path: str, **options: Any) -> Any:
            options.pop("torch_dtype", None)  # transformers warns of this name, and the spec casts anyway
            return loaded(model_class, path, attn_implementation="eager", **options)

        def _load(self) -> Any:
            return quantise(super()._load())

        def load_tokenizer(self, *_: Any, **__: Any) -> Any:
            return tokenizer

    return Converter(name)
