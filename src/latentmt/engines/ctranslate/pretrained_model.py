"""Translating with a converted model. It needs neither PyTorch, transformers nor a network."""

import os
from functools import partial
from pathlib import Path

from latentmt.engines.ctranslate.converted_transformer import ctranslate2_runs_on
from latentmt.engines.protocol import Written
from latentmt.errors import LatentMTError, require_extra
from latentmt.files import read_json
from latentmt.model.importers.original import first_line
from latentmt.model.prompts import Prompt
from latentmt.model.vocabulary_files import bytes_of, text_of
from latentmt.text.restore.checks import LOST_LETTER

DESCRIPTION = "teacher.json"
TOKENIZER = "tokenizer"
_BATCH_TOKENS = 1024
_END, _UNKNOWN = "</s>", "<unk>"


class _Tokenizer:
    """T5 and NLLB have a tokenizer.json, and Marian has only SentencePiece's files."""

    def __init__(self, folder: Path) -> None:
        import sentencepiece
        import tokenizers

        self._is_marian = (folder / "source.spm").is_file()
        if self._is_marian:
            self._pieces = sentencepiece.SentencePieceProcessor(str(folder / "source.spm"))
            self.vocabulary = read_json(folder / "vocab.json")
            self._special: set[str] = set()
        else:
            self._whole = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
            self._whole.no_padding()
            self._whole.no_truncation()  # fine-tuning leaves its max_length in the file
            self.vocabulary = self._whole.get_vocab()
            added = self._whole.get_added_tokens_decoder().values()
            self._special = {token.content for token in added if token.special} - {_UNKNOWN}

    def cut(self, prefix: str, text: str) -> list[str]:
        if self._is_marian:
            return [*prefix.split(), *self._pieces.encode(text, out_type=str)]
        return self._whole.encode(prefix + text, add_special_tokens=False).tokens

    def joined(self, tokens: list[str]) -> str:
        """With a mark for each character that the vocabulary lacks, which the text layer restores."""
        kept = (token for token in tokens if token in self.vocabulary and token not in self._special)
        return text_of(bytes_of(LOST_LETTER if token == _UNKNOWN else token) for token in kept)


class PretrainedModel:
    """A folder that `convert_pretrained` wrote. By default it keeps the languages that it was given then."""

    batch_characters = 4000  # nothing can cancel a search, so each is kept short

    def __init__(
        self,
        folder: Path,
        prompt: Prompt | None = None,
        *,
        threads: int = 1,
        device: str = "cpu",
        gpu: int = 0,
    ) -> None:
        require_extra("hub", "A pretrained model", "ctranslate2", "tokenizers")
        import ctranslate2

        if not (folder / DESCRIPTION).is_file():
            raise LatentMTError(f"{folder} holds no converted teacher. Train with --teacher to make one.")
        if not ctranslate2_runs_on(device):
            raise LatentMTError(
                "CTranslate2 finds no GPU, or no cuBLAS 12. Install nvidia-cublas-cu12 on the library path, "
                "or use --device cpu."
            )
        description = read_json(folder / DESCRIPTION)
        self.name: str = description["name"]
        self._max_tokens: int = description["max_tokens"]
        self._prompt = prompt or Prompt(**description["prompt"])
        self._open = partial(
            ctranslate2.Translator, str(folder), device=device, device_index=gpu, intra_threads=threads
        )
        try:
            self._tokenizer = _Tokenizer(folder / TOKENIZER)
            self._translators = {os.getpid(): self._open()}
        except Exception as error:  # the libraries share no error type
            raise LatentMTError(
                f"Cannot run {folder} on {device}: {first_line(error)}\n"
                "Check --device, or delete the folder to have it converted again."
            ) from None
        self.alphabet = self.target_alphabet = {
            one for one in self._tokenizer.vocabulary if len(one) == 1
        } - {"▁"}

    def translate(self, sentences: list[str], beam: int = 1) -> list[str]:
        """One translation for each sentence. A blank one stays blank, and an overlong one is cut."""
        translations = iter(
            self.search([sentence for sentence in sentences if sentence.strip()], beam, False)
        )
        return [
            next(translations)[0].text.replace(LOST_LETTER, "") if sentence.strip() else ""
            for sentence in sentences
        ]

    def search(self, sentences: list[str], beam: int, scored: bool = True) -> list[list[Written]]:
        """Each sentence's hypotheses, the best first."""
        if not sentences:
            return []
        prefix, first, tag = self._prompt.prefix, self._prompt.source_tag, self._prompt.target_tag
        cut = (
            [*filter(None, [first]), *self._tokenizer.cut(prefix, self._prompt.shown(sentence))]
            for sentence in sentences
        )
        sources = [[*tokens[: self._max_tokens - 1], _END] for tokens in cut]
        # Its threads are missing from a forked process, and would be waited for even to let go of it.
        if os.getpid() not in self._translators:
            self._translators.setdefault(os.getpid(), self._open())
        results = self._translators[os.getpid()].translate_batch(
            sources,
            target_prefix=[[tag]] * len(sources) if tag else None,
            beam_size=beam,
            num_hypotheses=beam,
            return_scores=scored,
            # CTranslate2 sorts by length before it cuts batches, so little is padding.
            max_batch_size=_BATCH_TOKENS,
            batch_type="tokens",
            max_input_length=self._max_tokens,
            # Stops a translation that repeats itself from holding up its batch.
            max_decoding_length=min(self._max_tokens, 3 * max(map(len, sources)) + 10),
        )
        return [
            [
                Written(self._tokenizer.joined(tokens[bool(tag) :]), score)
                for tokens, score in zip(result.hypotheses, result.scores or [0.0] * beam, strict=False)
            ]
            for result in results
        ]
