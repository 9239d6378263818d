"""Translating with a pretrained model in PyTorch, for distilling where CTranslate2 cannot run."""

import torch

from latentmt.engines.ctranslate.pretrained_conversion import examined, loaded
from latentmt.model.vocabulary_files import bytes_of, text_of
from latentmt.training.machine import has_bfloat16

_BATCH_SENTENCES = {"cpu": 32, "cuda": 256}


class OriginalModel:
    def __init__(self, name: str, source_language: str, target_language: str, device: torch.device) -> None:
        from transformers import AutoModelForSeq2SeqLM

        self._tokenizer, _, self._prompt, self._max_tokens = examined(name, source_language, target_language)
        self._model, self._device = (
            loaded(AutoModelForSeq2SeqLM, name, dtype="float32").to(device).eval(),
            device,
        )
        # Half precision overflows in T5, and bfloat16 does not.
        self._is_bfloat16 = device.type == "cuda" and has_bfloat16(device.type)

    def translate(self, sentences: list[str], beam: int = 1) -> list[str]:
        """One translation for each sentence. A blank one stays blank, and an overlong one is cut."""
        distinct, size = (
            sorted(set(filter(str.strip, sentences)), key=lambda text: (len(text), text)),
            _BATCH_SENTENCES[self._device.type],
        )
        found: dict[str, str] = {}
        for at in range(0, len(distinct), size):
            found.update(zip(batch := distinct[at : at + size], self._batch(batch, beam), strict=True))
        return [found.get(sentence, "") for sentence in sentences]

    def _batch(self, sentences: list[str], beam: int) -> list[str]:
        tokenizer, prompt = self._tokenizer, self._prompt
        cut = (
            [*filter(None, [prompt.source_tag]), *tokenizer.tokenize(prompt.prefix + prompt.shown(one))]
            for one in sentences
        )
        rows = [
            [*tokenizer.convert_tokens_to_ids(tokens[: self._max_tokens - 1]), tokenizer.eos_token_id]
            for tokens in cut
        ]
        inputs = tokenizer.pad({"input_ids": rows}, return_tensors="pt").to(self._device)
        with torch.no_grad(), torch.autocast(self._device.type, torch.bfloat16, self._is_bfloat16):
            outputs = self._model.generate(
                **inputs,
                num_beams=beam,
                do_sample=False,
                max_length=min(self._max_tokens, 3 * max(map(len, rows)) + 10),
                forced_bos_token_id=prompt.target_tag and tokenizer.convert_tokens_to_ids(prompt.target_tag),
            )
        written = (tokenizer.convert_ids_to_tokens(row, skip_special_tokens=True) for row in outputs.tolist())
        return [text_of(map(bytes_of, filter(None, tokens))) for tokens in written]
