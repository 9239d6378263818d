"""A pretrained T5, Marian or NLLB model as a teacher, on CTranslate2 in int8."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from latentmt.errors import LatentMTError, require_extra
from latentmt.files import read_json, write_json, written_aside
from latentmt.training.prompts import PROMPTS, Prompt

_DESCRIPTION = "teacher.json"
_TOKENIZER = "tokenizer"
_T5_MAX_TOKENS = 512  # T5 has no table of positions to set a limit; this is the length it was trained on.
_BATCH_TOKENS = 1024


def convert_pretrained(name: str, folder: Path, source_language: str, target_language: str) -> None:
    """Convert a hub model or a local folder. Its family and languages are checked before its weights load."""
    _require_libraries()
    from transformers import AutoConfig, PreTrainedConfig

    with _loading(name):
        family = PreTrainedConfig.get_config_dict(name)[0].get("model_type")
        if family not in PROMPTS:
            found = f"is a {family} model" if family else "has no config.json that names a model type"
            raise LatentMTError(f"{name} {found}. A pretrained teacher must be a T5, Marian or NLLB model.")
        config = AutoConfig.from_pretrained(name, trust_remote_code=False)
        tokenizer = _load_tokenizer(name)
        prompt = PROMPTS[family](name, config, tokenizer, source_language, target_language)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with written_aside(folder) as aside:
        _converter(name, tokenizer).convert(str(aside))
        tokenizer.save_pretrained(aside / _TOKENIZER)
        max_tokens = getattr(config, "max_position_embeddings", _T5_MAX_TOKENS)
        write_json(aside / _DESCRIPTION, {"name": name, "max_tokens": max_tokens, "prompt": asdict(prompt)})


class PretrainedTeacher:
    """Translates text to text with a folder that `convert_pretrained` wrote."""

    def __init__(self, folder: Path, *, threads: int = 1, device: str = "cpu") -> None:
        _require_libraries()
        import ctranslate2

        if not (folder / _DESCRIPTION).is_file():
            raise LatentMTError(f"{folder} holds no converted teacher. Train with --teacher to make one.")
        description = read_json(folder / _DESCRIPTION)
        self.name: str = description["name"]
        self._max_tokens: int = description["max_tokens"]
        self._prompt = Prompt(**description["prompt"])
        self._tokenizer = _load_tokenizer(str(folder / _TOKENIZER))
        if self._prompt.source_tag:
            self._tokenizer.src_lang = self._prompt.source_tag
        try:
            self._translator = ctranslate2.Translator(str(folder), device=device, intra_threads=threads)
        except (RuntimeError, ValueError) as error:
            raise LatentMTError(
                f"Cannot run {folder} on {device}: {_first_line(error)}\n"
                "Check --device, or delete the folder to have it converted again."
            ) from None

    def translate(self, sentences: list[str], beam: int = 1) -> list[str]:
        """One translation for each sentence. A blank one stays blank, and an overlong one is cut."""
        texts = [self._prompt.prefix + sentence for sentence in sentences if sentence.strip()]
        translations = iter(self._translate(texts, beam) if texts else [])
        return [next(translations) if sentence.strip() else "" for sentence in sentences]

    def _translate(self, texts: list[str], beam: int) -> list[str]:
        tokenizer, tag = self._tokenizer, self._prompt.target_tag
        ids = tokenizer(texts, truncation=True, max_length=self._max_tokens, return_attention_mask=False)
        sources = [tokenizer.convert_ids_to_tokens(row) for row in ids["input_ids"]]
        results = self._translator.translate_batch(
            sources,
            target_prefix=[[tag]] * len(sources) if tag else None,
            beam_size=beam,
            # CTranslate2 sorts by length before it cuts batches, so little is padding.
            max_batch_size=_BATCH_TOKENS,
            batch_type="tokens",
            max_input_length=self._max_tokens,
            # Stops a translation that repeats itself from holding up its batch.
            max_decoding_length=min(self._max_tokens, 3 * max(map(len, sources)) + 10),
        )
        targets = [
            tokenizer.convert_tokens_to_ids(result.hypotheses[0][1 if tag else 0 :]) for result in results
        ]
        decoded = tokenizer.batch_decode(
            targets, skip_special_tokens=True, clean_up_tokenization_spaces=False
        )
        return [text.strip() for text in decoded]


def _require_libraries() -> None:
    require_extra("train", "A pretrained teacher", "ctranslate2", "torch")
    require_extra("hub", "A pretrained teacher", "transformers")


@contextmanager
def _loading(name: str) -> Iterator[None]:
    try:
        yield
    except LatentMTError:
        raise
    except Exception as error:  # The hub's client and the file parsers share no error type.
        raise LatentMTError(
            f"Cannot load the teacher {name}: {_first_line(error)}\n"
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

    from latentmt.engines.ctranslate import quantise

    # The stock converter leaves trust_remote_code unset, which makes transformers offer to run that code.
    class Converter(TransformersConverter):  # type: ignore[misc]
        def load_model(self, model_class: Any, path: str, **options: Any) -> Any:
            with _loading(name):
                return model_class.from_pretrained(
                    path, trust_remote_code=False, attn_implementation="eager", **options
                )

        def _load(self) -> Any:
            return quantise(super()._load())

        def load_tokenizer(self, *_: Any, **__: Any) -> Any:
            return tokenizer

    return Converter(name)


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]
