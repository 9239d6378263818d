"""Output-layer losses, each summed over the batch."""

import torch
from torch import Tensor
from torch.nn import functional

from latentmt.text.subwords import BLANK, PAD

LABEL_SMOOTHING = 0.1


def output_log_probabilities(
    states: Tensor, table: Tensor, wanted: Tensor, sampled: int
) -> tuple[Tensor, Tensor]:
    """A log-softmax over the pieces in `wanted` and a sample of the rest, or over all if `sampled` is 0.

    The sample's logits are raised by the log of how many pieces each stands for, which keeps the
    normaliser unbiased. Returns the log-probabilities, and `wanted` as columns of them.
    """
    is_wanted = torch.zeros(len(table), dtype=torch.bool, device=table.device).index_fill(
        0, wanted.flatten(), True
    )
    own, others = is_wanted.nonzero()[:, 0], (~is_wanted).nonzero()[:, 0]
    # Few distinct sizes, because the matrix library compiles a kernel for each.
    count = sampled + -(len(own) + sampled) % 128
    if not sampled or count >= len(others):
        logits = functional.linear(states, table)
        return logits.log_softmax(dim=-1, dtype=torch.float32), wanted
    columns = torch.cat([own, others[torch.randperm(len(others), device=table.device)[:count]]])
    weights = torch.ones(len(columns), device=table.device)
    weights[len(own) :] = len(others) / count
    logits = functional.linear(states, functional.embedding(columns, table), weights.log())
    return logits.log_softmax(dim=-1, dtype=torch.float32), torch.searchsorted(own, wanted)


def cross_entropy(states: Tensor, table: Tensor, wanted: Tensor, sampled: int) -> Tensor:
    """With label smoothing, over the positions where `wanted` [batch, m] is not padding."""
    real = wanted != PAD
    states, wanted = states[real], wanted[real]
    log_probabilities, columns = output_log_probabilities(states, table, wanted, sampled)
    right = log_probabilities.gather(1, columns[:, None]).sum()
    # Smoothing moves weight from the right logit to the mean one, which needs no softmax.
    margin = (states * (functional.embedding(wanted, table) - table.mean(dim=0))).sum()
    return -right + LABEL_SMOOTHING * margin


def ctc_loss(states: Tensor, lengths: Tensor, table: Tensor, target: Tensor, sampled: int) -> Tensor:
    """-log p(y), summed over all alignments of `target` [batch, pieces] to `states` [batch, m, width].

    CTC reads only a sentence's own pieces and the blank. So it runs on their renormalised
    probabilities, and the mass that they have at each position is added back: exact, and far cheaper.
    """
    own = functional.pad(target, (1, 0), value=BLANK)
    log_probabilities, columns = output_log_probabilities(states, table, own, sampled)
    first_place = (own[:, :, None] == own[:, None, :]).byte().argmax(dim=-1)
    unused = (first_place != torch.arange(own.shape[1], device=own.device)) | (own == PAD)
    local = log_probabilities.gather(2, columns[:, None, :].expand(-1, states.shape[1], -1))
    local = local.masked_fill(unused[:, None, :], -1e4)
    mass = local.logsumexp(dim=-1)  # [batch, m]
    alignments = functional.ctc_loss(
        (local - mass[..., None]).transpose(0, 1),
        first_place[:, 1:],
        lengths,
        (target != PAD).sum(dim=1),
        reduction="sum",
    )
    real = torch.arange(states.shape[1], device=states.device) < lengths[:, None]
    return alignments - (mass * real).sum()
