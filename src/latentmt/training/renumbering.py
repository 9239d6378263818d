"""Training pads with piece 0, and n-grams cannot hold it. Some OPUS-MT models give it to a real piece."""

from dataclasses import asdict, astuple, replace
from pathlib import Path

from latentmt.decoding.previewing import add_previews
from latentmt.files import parse_json, write_json
from latentmt.model.design import SpecialPieces, VocabularyLayout
from latentmt.model.file_names import INT8_FILES
from latentmt.model.folder import ModelFolder, write_description
from latentmt.model.weights import write_tensors

_TABLES = {"source": ("teacher.source_embedding.",), "target": ("teacher.embedding.", "teacher.output.")}


def free_piece_zero(folder: Path) -> None:
    """Where a vocabulary's piece 0 is no special one, let it change places with the end piece."""
    model = ModelFolder(folder)
    layouts = {"source": model.description.source_vocabulary, "target": model.description.target_vocabulary}
    changed = {side: one for side, one in layouts.items() if one.numbering and 0 not in astuple(one.special)}
    if not changed:
        return
    tensors = {name: tensor.copy() for name, tensor in model.int8_file("teacher").tensors.items()}
    numberings = {}
    for side, layout in changed.items():
        end, name = layout.special.end, str(layout.numbering)
        for tensor in (one for key, one in tensors.items() if key.startswith(_TABLES[side])):
            tensor[[0, end]] = tensor[[end, 0]]
        numbers = parse_json(model.read(name), folder / name)
        numberings[name] = {piece: {0: end, end: 0}.get(at, at) for piece, at in numbers.items()}
    for name, numbers in numberings.items():
        write_json(folder / name, numbers)
    write_tensors(folder / INT8_FILES["teacher"], tensors)
    source, target = (_ending_with_zero(one) if side in changed else one for side, one in layouts.items())
    write_description(folder, replace(model.description, source_vocabulary=source, target_vocabulary=target))
    add_previews(folder)


def _ending_with_zero(layout: VocabularyLayout) -> VocabularyLayout:
    swapped = {name: 0 for name, number in asdict(layout.special).items() if number == layout.special.end}
    return replace(layout, special=SpecialPieces(**asdict(layout.special) | swapped))
