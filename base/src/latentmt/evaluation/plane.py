"""A picture of a plane through one sentence's latent space."""

import textwrap
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import torch
from matplotlib import colormaps, rc_context
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, Patch
from numpy.typing import NDArray

from latentmt.decoding.latent_search import Inference, draw_latents
from latentmt.decoding.refinement import delta_step
from latentmt.engines.protocol import Latents
from latentmt.evaluation.inspection import Inspection
from latentmt.files import written_aside
from latentmt.networks.refiners import EnergyNetwork

_GRID = 48
_ARROW_EVERY = 4
_REGIONS = 7
_OTHER = "#f4f4f4"
_PATH_COLOURS = {"delta": "#b3122b", "score": "#0b4fa8"}


class _Plane:
    """Through the prior mean, the end of the delta steps, and a latent of another translation.

    Distances are in the prior's standard deviations, so the prior's contours are circles.
    """

    def __init__(self, inspection: Inspection) -> None:
        self._source = source = inspection.source
        self._std = inspection.std
        end = inspection.paths["delta"][-1]
        others = delta_step(
            inspection.engine,
            source,
            draw_latents(inspection.engine, source, Inference(samples=64, temperature=1.5)),
        )
        texts, (own,) = inspection.translations(others), inspection.translations(end)
        commonest = max(texts, key=lambda text: (text != own, texts.count(text)))
        self.landmarks = np.concatenate([end, others[texts.index(commonest)][None]])
        basis, triangle = np.linalg.qr(self._whitened(self.landmarks - source.mean).T)
        self._basis = basis * np.where(triangle.diagonal() < 0, -1, 1)

    def _whitened(self, moves: Latents) -> NDArray[Any]:
        return (moves / self._std).reshape(len(moves), -1)

    def move(self, moves: Latents) -> NDArray[Any]:
        """The part of each move that lies in the plane, [moves, 2]."""
        return self._whitened(moves) @ self._basis

    def point(self, z: Latents) -> NDArray[Any]:
        return self.move(z - self._source.mean)

    def latents(self, points: NDArray[Any]) -> Latents:
        offsets = (points @ self._basis.T).reshape(-1, *self._source.mean.shape[1:])
        return (self._source.mean + self._std * offsets).astype(np.float32)


def draw_plane(inspection: Inspection, path: Path) -> None:
    plane = _Plane(inspection)
    corners = np.concatenate([plane.point(plane.landmarks), [[-1, -1], [1, 1]]])
    centre, reach = (corners.min(0) + corners.max(0)) / 2, 0.5 * np.ptp(corners, axis=0).max() + 1.5
    grid = np.stack(np.meshgrid(*(np.linspace(at - reach, at + reach, _GRID) for at in centre)), axis=-1)
    rows = [plane.latents(points) for points in grid]
    with rc_context({"text.parse_math": False}), written_aside(path) as aside:
        figure = Figure((11, 6), layout="constrained")
        axes = figure.add_subplot(aspect="equal", xlabel="prior standard deviations along the delta steps")
        axes.set_title(textwrap.fill(inspection.text, 60))
        keys = _draw_regions(axes, grid, [inspection.translations(z) for z in rows])
        keys += _draw_fields(axes, grid, rows, inspection, plane) + _draw_paths(axes, inspection, plane)
        figure.legend(handles=keys, loc="outside right center", frameon=False, labelspacing=0.8, fontsize=9.5)
        figure.savefig(aside, format="png", dpi=110)


def _draw_regions(axes: Axes, grid: NDArray[Any], texts: list[list[str]]) -> list[Any]:
    largest = [text for text, _ in Counter(text for row in texts for text in row).most_common(_REGIONS)]
    colours: list[Any] = [*map(colormaps["Pastel1"], range(len(largest))), _OTHER]
    numbers = [[largest.index(text) if text in largest else len(largest) for text in row] for row in texts]
    axes.pcolormesh(
        grid[..., 0], grid[..., 1], numbers, cmap=ListedColormap(colours), vmin=0, vmax=len(largest)
    )
    axes.set(xlim=grid[0, [0, -1], 0], ylim=grid[[0, -1], 0, 1])
    labels = [textwrap.fill(text, 60) for text in [*largest, "other translations"]]
    return [
        Patch(facecolor=colour, edgecolor="0.6", label=label)
        for colour, label in zip(colours, labels, strict=True)
    ]


@torch.no_grad()
def _draw_fields(
    axes: Axes, grid: NDArray[Any], rows: list[Latents], inspection: Inspection, plane: _Plane
) -> list[Any]:
    engine, source, keys = inspection.engine, inspection.source, []
    if isinstance(engine.energy, EnergyNetwork):
        energies = [engine.energy.energy(*engine.inputs(source, z)).numpy() for z in rows]
        axes.contour(
            grid[..., 0], grid[..., 1], energies, 14, colors="0.45", linewidths=0.7, linestyles="solid"
        )
        keys.append(Line2D([], [], color="0.45", linewidth=0.7, label="energy"))
    if engine.score:
        sparse = slice(_ARROW_EVERY // 2, None, _ARROW_EVERY)
        moves = np.concatenate([plane.move(engine.score_move(source, z[sparse])) for z in rows[sparse]])
        axes.quiver(*grid[sparse, sparse].reshape(-1, 2).T, *moves.T, angles="xy", color="0.25", width=0.003)
        keys.append(
            Line2D([], [], color="0.25", marker=">", markersize=4, linewidth=0.8, label="score field")
        )
    return keys


def _draw_paths(axes: Axes, inspection: Inspection, plane: _Plane) -> list[Any]:
    for radius in (1, 2):
        axes.add_patch(Circle((0, 0), radius, fill=False, linestyle="--"))
    keys = [
        Line2D([], [], color="black", linestyle="--", marker="*", label="prior: mean, 1 and 2 deviations")
    ]
    for method, colour in _PATH_COLOURS.items():
        if method in inspection.paths:
            points = plane.point(np.concatenate(inspection.paths[method]))
            keys += axes.plot(
                *points.T, color=colour, marker="o", linewidth=2, label=f"{method} steps, projected"
            )
    axes.plot(0, 0, "*", color="black", markersize=14)
    return keys
