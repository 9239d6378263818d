"""How fine-tuning guards against forgetting: it keeps a blend of a network's first and trained weights."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from latentmt.corpus.store import TokenStore
from latentmt.training.recipe import AdaptSettings

_TABLE = "embedding.table"
_RANK_OFFSET, _CHARACTER_RANK = 30, 70


@dataclass(frozen=True)
class Adapting:
    settings: AdaptSettings
    ownership: Tensor  # [pieces]: from 0 for a piece that the new text lacks, to 1 for one that only it uses

    def blended(self, first: dict[str, Tensor], trained: dict[str, Tensor]) -> dict[str, Tensor]:
        """The gain is mostly in the vectors of the new text's own pieces, and the loss in the others'."""
        rows = self.settings.piece_blend * self.ownership[:, None]
        return {
            key: one.lerp(trained[key], rows.to(one.device) if key == _TABLE else self.settings.blend)
            for key, one in first.items()
        }


def piece_ownership(store: TokenStore, pieces: list[str]) -> Tensor:
    """A piece's frequency in the store, as a share of that plus its frequency in the model's own text.

    That text is gone. But BPE numbers its pieces from the commonest, so Zipf's law gives their frequencies.
    """
    ranks = np.where([len(piece) > 1 for piece in pieces], np.arange(len(pieces)), _CHARACTER_RANK)
    earlier, new = 1 / (ranks + _RANK_OFFSET), store.piece_counts(len(pieces))
    earlier, new = earlier / earlier.sum(), new / new.sum()
    return torch.from_numpy(new / (new + earlier)).float()
