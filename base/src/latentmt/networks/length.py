"""How n source vectors become m target positions."""

import torch
from torch import Tensor, nn

from latentmt.architecture import LENGTH_CLASSES


class LengthPredictor(nn.Module):
    """p(m | x, z), as classes of m - n."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.classes = nn.Linear(width, LENGTH_CLASSES)

    def forward(self, u: Tensor, mask: Tensor) -> Tensor:
        """Log-probabilities [batch, classes] from u [batch, n, width]."""
        mean = (u * mask[..., None]).sum(dim=1) / mask.sum(dim=1, keepdim=True)
        return self.classes(mean).float().log_softmax(dim=-1)

    def log_probability(self, u: Tensor, mask: Tensor, lengths: Tensor) -> Tensor:
        classes = (lengths - mask.sum(dim=1) + LENGTH_CLASSES // 2).clamp(0, LENGTH_CLASSES - 1)
        return self(u, mask).gather(1, classes[:, None])[:, 0]

    def likeliest(self, u: Tensor, mask: Tensor, count: int = 1) -> Tensor:
        """Lengths [batch, count]."""
        classes = self(u, mask).topk(count).indices
        return (mask.sum(dim=1, keepdim=True) + classes - LENGTH_CLASSES // 2).clamp(min=1)


def length_transform(
    u: Tensor, mask: Tensor, lengths: Tensor, spread: Tensor, longest: int | None = None
) -> Tensor:
    """out_j = sum_k softmax_k(-(k - centre_j)^2 / 2 s^2) u_k, with centre_j = (j + 1/2) n / m - 1/2."""
    j = torch.arange(longest or int(lengths.max()), device=u.device)
    k = torch.arange(u.shape[1], device=u.device)
    centres = (j + 0.5) * (mask.sum(dim=1) / lengths)[:, None] - 0.5  # [batch, m]
    closeness = -((k - centres[..., None]) ** 2) / (2 * spread**2)  # [batch, m, n]
    return (closeness.masked_fill(~mask[:, None, :], -torch.inf).softmax(dim=-1) @ u).float()
