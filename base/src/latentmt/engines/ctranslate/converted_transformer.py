"""Running a converted Transformer on CTranslate2: for distilling, and as the baseline to beat."""

import ctypes
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from latentmt.architecture import longest_output
from latentmt.engines.protocol import Pieces
from latentmt.text.subwords import MASK

_CUBLAS = "cublas64_12.dll" if sys.platform == "win32" else "libcublas.so.12"


def ctranslate2_runs_on(device: str) -> bool:
    """Its wheel loads cuBLAS 12 at the first product, and PyTorch may have brought another version."""
    if find_spec("ctranslate2") is None:
        return False
    if device == "cpu":
        return True
    import ctranslate2

    try:
        ctypes.CDLL(_CUBLAS)
    except OSError:
        return False
    return ctranslate2.get_cuda_device_count() > 0


class ConvertedTransformer:
    def __init__(
        self, folder: Path, vocabulary: list[str], threads: int = 1, device: str = "cpu", gpu: int = 0
    ):
        import ctranslate2

        self._vocabulary = vocabulary
        self._numbers = {piece: number for number, piece in enumerate(vocabulary) if number > MASK}
        # Whole batches on each thread are faster than threads inside one product.
        self._translator = ctranslate2.Translator(
            str(folder),
            device=device,
            device_index=gpu,
            inter_threads=threads if device == "cpu" else 1,
            intra_threads=1,
        )

    def search(
        self, sentences: Sequence[Pieces], beam: int, batch_size: int = 32, shortlist: bool = False
    ) -> list[Pieces]:
        if not sentences:
            return []
        results = self._translator.translate_batch(
            [[self._vocabulary[piece] for piece in sentence] for sentence in sentences],
            beam_size=beam,
            max_batch_size=batch_size if len(sentences) > 1 else 0,
            max_decoding_length=longest_output(max(map(len, sentences))),
            use_vmap=shortlist,
        )
        numbers = self._numbers
        return [[numbers[piece] for piece in result.hypotheses[0] if piece in numbers] for result in results]
