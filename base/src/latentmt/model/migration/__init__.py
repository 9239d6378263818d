"""Shows a model of formats 1 to 4 as one of the newest format. Nothing else knows of them.

It works in memory and leaves the folder as it is, which may be read-only or still serve an older release.

4  names one number of pieces in place of two vocabularies, and has graphs for ONNX Runtime
3  also lacks the word list, which its search then does not ask for
2  also lacks its provenance
1  also lacks n-grams, keeps its shortlist in NumPy's format, and names its int8 weights only in the graphs
"""

import json
from collections.abc import Callable
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np

from latentmt.files import read_json
from latentmt.model.description import Description
from latentmt.model.file_names import INT8_FILES, PROVENANCE, half_precision_file
from latentmt.model.migration.graphs import weights_in_graphs
from latentmt.model.shortlist import SHORTLIST
from latentmt.model.weights import Tensors, damaged, quantised_network, read_tensors, serialised

Files = dict[str, Callable[[], bytes]]  # for each name, what gives its content


def migrated_table(table: dict[str, Any]) -> dict[str, Any]:
    """Whatever else an old `model.json` lacks has a default that does as its release did."""
    vocabulary = {"pieces": table.get("pieces")}
    kept = {key: value for key, value in table.items() if key != "pieces"}
    return kept | {"source_vocabulary": vocabulary, "target_vocabulary": vocabulary}


def migrated_files(
    version: int, files: Files, description: Description, folder: Path, read: Callable[[str], bytes]
) -> Files:
    """`read` gives one of the folder's own files, if it is whole."""
    files = {name: one for name, one in files.items() if not name.endswith((".onnx", ".npz", "graphs.bin"))}
    if version < 3:
        files[PROVENANCE] = partial(_provenance, folder, description)
    if version < 2:
        files[SHORTLIST] = partial(_shortlist, folder, read)
        # The shallow baseline has no graph.
        has_shallow = (folder / half_precision_file("shallow")).is_file()
        for network, name in INT8_FILES.items():
            if getattr(description, network) and (network != "shallow" or has_shallow):
                files[name] = partial(_int8_file, name, description, folder, read)
    return files


def _provenance(folder: Path, description: Description) -> bytes:
    """Only a model that still lies in its run has any."""

    def record(stage: Path, part: str) -> dict[str, Any]:
        return read_json(stage / "stage.json").get(part, {}) if (stage / "stage.json").is_file() else {}

    if not (results := record(folder, "results")):
        return b"{}"
    corpus, bleus = record(folder.parent / "corpus", "results"), results.get("bleu")
    teacher = record(folder.parent / "pretrained", "settings").get("--teacher")
    facts = {
        "corpora": corpus.get("corpora"),
        "pairs": corpus.get("pairs"),
        "translated_by": Path(teacher).name if teacher and Path(teacher).is_dir() else teacher,
        "validation": bleus and {"bleu": bleus.get("default", bleus[description.default_refinement])},
    }
    return json.dumps({key: fact for key, fact in facts.items() if fact}).encode()


def _shortlist(folder: Path, read: Callable[[str], bytes]) -> bytes:
    data = read("shortlist.npz")
    try:
        return serialised(dict(np.load(BytesIO(data))))
    except Exception:  # NumPy passes on whatever its zip and header readers raise
        raise damaged(folder / "shortlist.npz", "NumPy cannot read it") from None


def _int8_file(name: str, description: Description, folder: Path, read: Callable[[str], bytes]) -> bytes:
    def weights(network: str) -> Tensors:
        # Releases quantised these for the kernels, and the graphs' weights are rounded a little differently.
        if (halves := folder / half_precision_file(network)).is_file():
            return quantised_network(read_tensors(read(halves.name), halves))
        return weights_in_graphs(network, description, folder, read)

    networks = [one for one, file in INT8_FILES.items() if file == name and getattr(description, one)]
    return serialised({f"{one}.{key}": tensor for one in networks for key, tensor in weights(one).items()})
