"""What refinement does to one sentence."""

from difflib import SequenceMatcher
from itertools import pairwise

import torch

from latentmt.decoding.latent_search import Inference
from latentmt.decoding.refinement import STEPS
from latentmt.engines.protocol import Latents
from latentmt.engines.pytorch import load_engine
from latentmt.errors import LatentMTError
from latentmt.evaluation.curves import bound
from latentmt.model.folder import ModelFolder
from latentmt.networks.latent import Gaussian, kl_divergence
from latentmt.text.symbols import SYMBOL
from latentmt.translator.own_model import text_pipeline

_BAR_NATS = 0.1
_LONGEST_BAR = 50


class Inspection:
    """`paths` holds, for each method, the latents from the prior mean to its last step."""

    def __init__(self, model: ModelFolder, text: str, steps: int) -> None:
        steps = Inference(steps=steps).steps
        if model.description.is_imported:
            raise LatentMTError("inspect draws only students that were trained from nothing. Use -m starter.")
        self.text, self._line = text, text_pipeline(model).prepare(" ".join(text.splitlines()))
        if len(self._line.sentences) != 1:
            raise LatentMTError(
                f"inspect takes one sentence, and this text makes {len(self._line.sentences)}."
            )
        self.engine, vocabulary = load_engine(model), model.subwords().pieces
        self._pieces = [SYMBOL.sub("[slot]", vocabulary[piece]) for piece in self._line.sentences[0]]
        self.source = self.engine.encode([*map(list, self._line.sentences)])
        self.std = self.engine.prior_std(self.source)
        self.paths = {
            method: [self.source.mean] for method in STEPS if method == "delta" or model.has_weights(method)
        }
        for method, path in self.paths.items():
            for _ in range(steps):
                path.append(STEPS[method](self.engine, self.source, path[-1]))

    def translations(self, z: Latents) -> list[str]:
        return [self._line.restore([output])[0] for output in self.engine.decode(self.source, z)]

    def describe(self) -> str:
        start = self.source.mean
        lines = [f"{'':10}{'bound':>7}  translation, with *changed words* and [-dropped ones-]"]
        lines.append(f"{'prior':10}{self._bound(start):7.1f}  {self.translations(start)[0]}")
        for method, path in self.paths.items():
            texts = [self.translations(z)[0] for z in path]
            for step, (before, after) in enumerate(pairwise(texts), 1):
                lines.append(
                    f"{f'{method} {step}':10}{self._bound(path[step]):7.1f}  {marked_changes(before, after)}"
                )
        lines += ["", "KL(q || p) for each source piece, in nats, given the last delta translation"]
        width = max(map(len, self._pieces))
        for piece, nats in zip(self._pieces, self._divergences(), strict=True):
            lines.append(f"{piece:{width}} {nats:5.2f} {'█' * min(_LONGEST_BAR, round(nats / _BAR_NATS))}")
        return "\n".join(lines)

    def _bound(self, z: Latents) -> float:
        return bound(self.engine, self.source, z, self.engine.decode(self.source, z))[0]

    def _divergences(self) -> list[float]:
        source = self.source
        posterior = self.engine.posterior(source, self.engine.decode(source, self.paths["delta"][-1]))
        return kl_divergence(posterior, Gaussian(torch.tensor(source.mean), torch.tensor(self.std)))[
            0
        ].tolist()


def marked_changes(before: str, after: str) -> str:
    old, new, parts = before.split(), after.split(), []
    for change, old_start, old_end, start, end in SequenceMatcher(
        None, old, new, autojunk=False
    ).get_opcodes():
        words = " ".join(old[old_start:old_end] if change == "delete" else new[start:end])
        parts.append({"equal": words, "delete": f"[-{words}-]"}.get(change, f"*{words}*"))
    return " ".join(parts)
