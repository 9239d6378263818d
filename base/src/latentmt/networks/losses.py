"""Output-layer losses, each summed over the batch."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from latentmt.text.subwords import BLANK, PAD

LABEL_SMOOTHING = 0.1


class _LogSumExp(torch.autograd.Function):
    """Over the last axis. One softmax serves both passes, and the logits are never copied to float32."""

    @staticmethod
    def forward(context: Any, logits: Tensor) -> Tensor:
        probabilities = logits.softmax(dim=-1, dtype=logits.dtype)
        context.save_for_backward(probabilities)
        return logits.amax(dim=-1).float() - probabilities.amax(dim=-1).float().log()

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> Tensor:
        (probabilities,) = context.saved_tensors
        return probabilities.mul_(gradient.to(probabilities.dtype)[..., None])


_log_sum_exp: Callable[[Tensor], Tensor] = _LogSumExp.apply


def log_normaliser(states: Tensor, table: Tensor, wanted: Tensor, sampled: int) -> Tensor:
    """log sum exp of the logits of `states` [batch, m, width], as [batch, m].

    It sums over the pieces in `wanted` and a sample of the rest, or over all if `sampled` is 0. The
    sample's logits are raised by the log of how many pieces each stands for, which keeps the sum unbiased.
    On a GPU, waiting for the sample's size would cost more than the whole sum.
    """
    if not (sampled and states.is_cpu):
        return _log_sum_exp(functional.linear(states, table))
    is_wanted = torch.zeros(len(table), dtype=torch.bool, device=table.device).index_fill(
        0, wanted.flatten(), True
    )
    own, others = is_wanted.nonzero()[:, 0], (~is_wanted).nonzero()[:, 0]
    # Few distinct sizes, because the matrix library compiles a kernel for each.
    count = sampled + -(len(own) + sampled) % 128
    if count >= len(others):
        return _log_sum_exp(functional.linear(states, table))
    columns = torch.cat([own, others[torch.randperm(len(others), device=table.device)[:count]]])
    weights = torch.ones(len(columns), device=table.device)
    weights[len(own) :] = len(others) / count
    return _log_sum_exp(functional.linear(states, functional.embedding(columns, table), weights.log()))


def cross_entropy(states: Tensor, table: Tensor, wanted: Tensor, sampled: int) -> Tensor:
    """With label smoothing, over the positions where `wanted` [batch, m] is not padding."""
    # Smoothing moves weight from the right logit to the mean one.
    aim = functional.embedding(wanted, table).lerp(table.mean(dim=0), LABEL_SMOOTHING)
    losses = log_normaliser(states, table, wanted, sampled) - (states * aim).sum(dim=-1)
    return (losses * (wanted != PAD)).sum()


def ctc_loss(states: Tensor, lengths: Tensor, table: Tensor, target: Tensor, sampled: int) -> Tensor:
    """-log p(y), summed over all alignments of `target` [batch, pieces] to `states` [batch, m, width].

    CTC reads only a sentence's own pieces and the blank. So it runs on their renormalised
    probabilities, and the mass that they have at each position is added back: exact, and far cheaper.
    """
    own = functional.pad(target, (1, 0), value=BLANK)
    first_place = (own[:, :, None] == own[:, None, :]).byte().argmax(dim=-1)
    unused = (first_place != torch.arange(own.shape[1], device=own.device)) | (own == PAD)
    with torch.autocast(states.device.type, enabled=False):
        logits = (states @ functional.embedding(own, table).mT).masked_fill(unused[:, None, :], -1e4)
    local = logits.logsumexp(dim=-1)  # [batch, m]
    alignments = functional.ctc_loss(
        (logits - local[..., None]).transpose(0, 1),
        first_place[:, 1:],
        lengths,
        (target != PAD).sum(dim=1),
        reduction="sum",
    )
    real = torch.arange(states.shape[1], device=states.device) < lengths[:, None]
    return alignments + ((log_normaliser(states, table, own, sampled) - local) * real).sum()
