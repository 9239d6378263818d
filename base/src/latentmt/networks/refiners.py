"""Networks that say where to move the latents, without decoding."""

import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel

from latentmt.architecture import RefinerLayout, Shape
from latentmt.networks.layers import Stack


class Refiner(nn.Module):
    """A stack over h + W'z. Calling it gives G(z, x), the direction to move in, [batch, n, D]."""

    def __init__(self, shape: Shape, latent_size: int, layout: RefinerLayout, outputs: int, smooth: bool):
        super().__init__()
        self.step_size = layout.step_size
        self.latent_in = nn.Linear(latent_size, shape.width, bias=False)
        self.stack = Stack(shape, layout.layers, smooth=smooth)
        self.head = nn.Linear(shape.width, outputs, bias=False)

    def read(self, h: Tensor, mask: Tensor, z: Tensor) -> Tensor:
        return self.head(self.stack(h + self.latent_in(z).float(), mask)).float()


class ScoreNetwork(Refiner):
    def __init__(self, shape: Shape, latent_size: int, layout: RefinerLayout) -> None:
        super().__init__(shape, latent_size, layout, latent_size, smooth=False)

    def forward(self, h: Tensor, mask: Tensor, z: Tensor) -> Tensor:
        """S(z, x)."""
        return self.read(h, mask, z)


class EnergyNetwork(Refiner):
    def __init__(self, shape: Shape, latent_size: int, layout: RefinerLayout) -> None:
        # Training differentiates twice, and a ReLU's second derivative is zero.
        super().__init__(shape, latent_size, layout, 1, smooth=True)

    def energy(self, h: Tensor, mask: Tensor, z: Tensor) -> Tensor:
        """E(z, x), [batch]. A sum, since a mean's gradient would shrink with length."""
        with sdpa_kernel(SDPBackend.MATH):  # the fused kernels have no second derivative
            return (self.read(h, mask, z)[..., 0] * mask).sum(dim=1)

    def forward(self, h: Tensor, mask: Tensor, z: Tensor) -> Tensor:
        """-dE/dz."""
        learning = torch.is_grad_enabled()
        with torch.enable_grad():
            z = z.detach().requires_grad_()
            return -torch.autograd.grad(self.energy(h, mask, z).sum(), z, create_graph=learning)[0]
