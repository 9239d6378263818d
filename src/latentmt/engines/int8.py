"""The int8 weights that ONNX Runtime and CTranslate2 are both given."""

import numpy as np
from numpy.typing import NDArray

# Without VNNI, x86 adds two products of 8-bit numbers in 16 bits: 2 * 255 * 64 still fits.
WEIGHT_RANGE = 64


def quantised(matrix: NDArray[np.float32], axis: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Whole numbers within the range, and the scale of each vector along `axis`."""
    scales = np.abs(matrix).max(axis=axis, keepdims=True).clip(min=1e-12) / np.float32(WEIGHT_RANGE)
    return np.rint(matrix / scales).astype(np.int8), scales
