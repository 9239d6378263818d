"""Firefox's design in NumPy and float32, straight from Marian's tensors, for `marian.py`."""

from collections import defaultdict

import numpy as np

from latentmt.engines.native.positions import position_codes
from latentmt.model.design import StackDesign


class PlainModel:
    def __init__(self, tensors: dict[str, np.ndarray], heads: int, positions: str) -> None:
        self._tensors, self._heads, self._table = tensors, heads, tensors["Wemb"]
        self._codes = position_codes(StackDesign(positions=positions), 1024, self._table.shape[1])
        self.largest_inputs: dict[str, float] = defaultdict(float)  # of each matrix, so far

    def log_probability(self, source: list[int], target: list[int]) -> float:
        """Both end with the end piece."""
        memory = self._embedded(self._table[source])
        for layer in self._layers("encoder"):
            memory = self._feed_forward(layer, self._attention(f"{layer}_self", memory, memory))
        state = self._embedded(np.vstack([0 * self._table[:1], self._table[target[:-1]]]))
        for layer in self._layers("decoder"):
            state = self._attention(f"{layer}_context", self._ssru(f"{layer}_rnn", state), memory)
            state = self._feed_forward(layer, state)
        self._note("none", state)
        logits = state @ self._table.T + self._tensors["decoder_ff_logit_out_b"]
        return float((logits[range(len(target)), target] - np.logaddexp.reduce(logits, axis=1)).sum())

    def _layers(self, stack: str) -> list[str]:
        return [f"{stack}_l{at}" for at in range(1, 99) if f"{stack}_l{at}_ffn_W1" in self._tensors]

    def _embedded(self, rows: np.ndarray) -> np.ndarray:
        return rows * rows.shape[1] ** 0.5 + self._codes[: len(rows)]

    def _note(self, name: str, inputs: np.ndarray) -> None:
        self.largest_inputs[name] = max(self.largest_inputs[name], np.abs(inputs).max())

    def _linear(self, block: str, part: str, x: np.ndarray) -> np.ndarray:
        self._note(f"{block}_W{part}", x)
        return x @ self._tensors[f"{block}_W{part}"] + self._tensors.get(f"{block}_b{part}", 0)

    def _norm(self, name: str, x: np.ndarray) -> np.ndarray:
        x = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-6)
        return x * self._tensors[f"{name}_ln_scale"] + self._tensors[f"{name}_ln_bias"]

    def _attention(self, block: str, x: np.ndarray, memory: np.ndarray) -> np.ndarray:
        q, k, v = (
            self._linear(block, part, rows).reshape(len(rows), self._heads, -1).swapaxes(0, 1)
            for part, rows in zip("qkv", (x, memory, memory), strict=True)
        )
        scores = q @ k.swapaxes(1, 2) / q.shape[2] ** 0.5
        mixed = np.exp(scores - np.logaddexp.reduce(scores, axis=2, keepdims=True)) @ v
        return self._norm(f"{block}_Wo", x + self._linear(block, "o", mixed.swapaxes(0, 1).reshape(x.shape)))

    def _ssru(self, block: str, x: np.ndarray) -> np.ndarray:
        kept, cells = 1 / (1 + np.exp(-self._linear(block, "f", x))), [np.zeros_like(x[0])]
        for share, new in zip(kept, self._linear(block, "", x), strict=True):
            cells.append(share * cells[-1] + (1 - share) * new)
        return self._norm(f"{block}_ffn", x + np.maximum(cells[1:], 0))

    def _feed_forward(self, layer: str, x: np.ndarray) -> np.ndarray:
        hidden = np.maximum(self._linear(f"{layer}_ffn", "1", x), 0)
        return self._norm(f"{layer}_ffn_ffn", x + self._linear(f"{layer}_ffn", "2", hidden))
