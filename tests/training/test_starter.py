import gzip
import os
import subprocess
import sys
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file

from latentmt import Translator
from latentmt.engines.torch_networks import open_network
from latentmt.model.folder import ModelFolder
from latentmt.training.recipe import load_recipe
from tests import toy

SCRIPTS = Path(__file__).parents[2] / "scripts"
CORPORA = {
    "interfaces": 30,
    "interfaces-val": 10,
    "apps": 30,
    "apps-val": 10,
    "manuals": 30,
    "game": 30,
    "encyclopedia": 600,
    "prose": 30,
}


def write_data(data):
    everyday, broad = data / "everyday-ende", data / "broad-ende"
    files = [
        (everyday / "train", 100),
        (everyday / "val", 10),
        *((broad / name, n) for name, n in CORPORA.items()),
    ]
    for seed, (stem, count) in enumerate(files):
        stem.parent.mkdir(exist_ok=True)
        sources = toy.sources(count, seed)
        german = "t5-small.de" if stem.name == "prose" else "de"
        for ending, lines in (("en", sources), (german, [toy.translation(one, "ka") for one in sources])):
            text = "".join(f"{line}\n" for line in lines).encode()
            if stem.parent == broad:
                Path(f"{stem}.{ending}.gz").write_bytes(gzip.compress(text))
            else:
                Path(f"{stem}.{ending}").write_bytes(text)


def test_the_recipe_has_the_packaged_models_sizes():
    recipe, packaged = load_recipe(str(SCRIPTS / "starter.toml"), {}), ModelFolder().description
    assert (recipe.subwords.size, recipe.corpus.max_pieces) == (packaged.pieces, packaged.max_pieces)
    assert recipe.shape == packaged.shape
    for name in ("teacher", "latent", "score", "energy"):
        layout = vars(getattr(packaged, name))
        assert {key: getattr(getattr(recipe, name), key) for key in layout} == layout


def test_one_command_makes_a_model_from_the_corpora(tmp_path):
    write_data(tmp_path)
    small = {"subwords.size": 190, "shape.width": 16, "shape.feed_forward": 16, "shape.heads": 1}
    small |= {f"{stage}.steps": 1 for stage in ("teacher", "latent", "score", "energy")}
    options = [f"--set={key}={value}" for key, value in small.items()]
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    subprocess.run(
        [SCRIPTS / "train-starter", tmp_path, tmp_path / "run", *options], env=environment, check=True
    )
    assert ModelFolder(tmp_path / "run").description.search
    assert Translator(tmp_path / "run").translate("The cat sees the dog.")


def test_a_runs_weights_are_averaged_with_its_starts(tmp_path):
    first, path = open_network(ModelFolder(), "score").state_dict(), tmp_path / "score/weights.safetensors"
    path.parent.mkdir()
    save_file({key: one + 1 for key, one in first.items()}, path)
    subprocess.run([sys.executable, SCRIPTS / "average-weights", tmp_path, "starter", "0.8"], check=True)
    torch.testing.assert_close(load_file(path), {key: one + 0.8 for key, one in first.items()})
