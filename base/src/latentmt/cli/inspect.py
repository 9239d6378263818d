from pathlib import Path

from latentmt.api import TRAIN_MODULES
from latentmt.cli.options import add_model
from latentmt.cli.parser import Parser
from latentmt.errors import require_extra
from latentmt.files import check_writable
from latentmt.model.folder import ModelFolder


def add_arguments(parser: Parser) -> None:
    parser.add_text(help="One sentence.")
    add_model(parser)
    add = parser.add_argument
    add(
        "--output",
        "-o",
        dest="picture",
        type=Path,
        metavar="FILE",
        help="Draw the latent space in this PNG file.",
    )
    add("--steps", type=int, default=3, metavar="N", help="Refinement steps. Default: 3.")


def run(text: str, model: Path | None, picture: Path | None, steps: int) -> None:
    require_extra("train", "inspect", *TRAIN_MODULES, "matplotlib")
    from latentmt.evaluation.inspection import Inspection
    from latentmt.evaluation.plane import draw_plane

    if picture:
        check_writable(picture)
    inspection = Inspection(ModelFolder(model), text, steps)
    print(inspection.describe(), flush=True)
    if picture:
        draw_plane(inspection, picture)
