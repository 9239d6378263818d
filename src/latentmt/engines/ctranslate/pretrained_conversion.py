"""Converting a pretrained model for CTranslate2, in int8."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from latentmt.engines.ctranslate.pretrained_model import DESCRIPTION, TOKENIZER
from latentmt.errors import LatentMTError, require_extra
from latentmt.files import write_json, written_aside
from latentmt.model.importers.original import loadable, not_loaded
from latentmt.model.prompts import Abilities, Prompt, family_of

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
    place = loadable(name)
    from transformers import AutoConfig, PreTrainedConfig

    with _loading(name):
        family_of(name, PreTrainedConfig.get_config_dict(place)[0])
        config = loaded(AutoConfig, name)
        tokenizer = _load_tokenizer(name)
        if getattr(tokenizer, "separate_vocabs", False):
            raise LatentMTError(
                f"{name} has two vocabularies, which CTranslate2 cannot convert. Choose another model."
            )
        abilities = Abilities.of(name, config.to_dict(), vars(tokenizer), tokenizer.get_vocab())
        prompt = abilities.prompt(*abilities.languages(source_language, target_language))
    return Examined(tokenizer, abilities, prompt, getattr(config, "max_position_embeddings", _T5_MAX_TOKENS))


def loaded(model_class: Any, name: str, **options: Any) -> Any:
    """With trust_remote_code unset, transformers would offer to run the model's own code."""
    with _loading(name):
        return model_class.from_pretrained(loadable(name), trust_remote_code=False, **options)


@contextmanager
def _loading(name: str) -> Iterator[None]:
    try:
        yield
    except LatentMTError:
        raise
    except Exception as error:  # The hub's client and the file parsers share no error type.
        raise not_loaded(name, error) from None


def _load_tokenizer(name: str) -> Any:
    from transformers import AutoTokenizer

    with warnings.catch_warnings():
        # Marian's tokenizer asks for a punctuation normaliser that its encoding never calls.
        warnings.filterwarnings("ignore", "Recommended: pip install sacremoses")
        return loaded(AutoTokenizer, name)


def _converter(name: str, tokenizer: Any) -> Any:
    from ctranslate2.converters import TransformersConverter

    from latentmt.engines.ctranslate.transformer_conversion import quantise

    class Converter(TransformersConverter):  # type: ignore[misc]
        def load_model(self, model_class: Any, path: str, **options: Any) -> Any:
            # It would ask for the file's own precision, and ours is rounded from float32.
            options = {key: value for key, value in options.items() if key not in ("dtype", "torch_dtype")}
            return loaded(model_class, path, attn_implementation="eager", dtype="float32", **options)

        def _load(self) -> Any:
            return quantise(super()._load())

        def load_tokenizer(self, *_: Any, **__: Any) -> Any:
            return tokenizer

    return Converter(loadable(name))
