from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from latentmt.api import TRAIN_MODULES
from latentmt.cli.options import Model
from latentmt.engines.folder import ModelFolder
from latentmt.errors import require_extra
from latentmt.files import check_writable


def inspect(
    text: Annotated[str, Argument(help="One sentence.")],
    model: Model = None,
    picture: Annotated[
        Path | None, Option("--output", "-o", help="Draw the latent space in this PNG file.")
    ] = None,
    steps: Annotated[int, Option(help="Refinement steps.")] = 3,
) -> None:
    """Show what the latents do for one sentence."""
    require_extra("train", "inspect", *TRAIN_MODULES, "matplotlib")
    from latentmt.evaluation.inspection import Inspection
    from latentmt.evaluation.plane import draw_plane

    if picture:
        check_writable(picture)
    inspection = Inspection(ModelFolder(model), text, steps)
    print(inspection.describe(), flush=True)
    if picture:
        draw_plane(inspection, picture)
