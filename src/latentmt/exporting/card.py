"""The model card that `export` writes, in Markdown."""

import re
from collections.abc import Iterator
from typing import Any

from latentmt.model.description import Description
from latentmt.text.languages import language_name

_CREDITED = "corpora", "pairs", "translated_by", "credits", "licence"


def model_card(description: Description, provenance: dict[str, Any]) -> str:
    source, target = (
        _text(f"{language_name(code)} ({code})")
        for code in (description.source_language, description.target_language)
    )
    depth = description.latent or description.teacher
    layers = f"{depth.encoder_layers} + {depth.decoder_layers}"
    inference = f"Refinement {description.default_refinement}, beam {description.default_beam}"
    facts = {
        "Languages": f"{source} to {target}",
        "Network": f"Width {description.shape.width}, {layers} layers, {description.pieces:,} pieces",
        "Default inference": inference if description.latent else "The teacher's beam search",
        "Licence": _text(provenance.get("licence", "Not stated")),
    }
    sections = [
        f"# A translation model, {source} to {target}",
        'It runs offline with latentmt: `latentmt translate -m THIS_FOLDER_OR_ZIP "text"`. '
        "It knows the kind of text that it learnt from. Have its output checked where a wrong word matters.",
        "\n".join(["| | |", "|---|---|", *(f"| {name} | {fact} |" for name, fact in facts.items())]),
        "## Data",
        "\n".join(_data(provenance)),
        "## Scores",
        _scores(provenance),
    ]
    return "\n\n".join(sections) + "\n"


def _data(provenance: dict[str, Any], subject: str = "This model") -> Iterator[str]:
    if original := provenance.get("imported"):
        yield f"- {subject} was imported from {_text(original)}, whose licence binds it."
        return
    names = ", ".join(map(_text, provenance.get("corpora", ())))
    pairs = f"{provenance['pairs']:,} pairs" if "pairs" in provenance else "text that was not recorded"
    yield f"- {subject} learnt from {pairs}{f': {names}' if names else ''}."
    if translator := provenance.get("translated_by"):
        yield f"  They were translated by {_text(translator)}, whose licence may bind it."
    if credits := provenance.get("credits"):
        yield f"  {_text(credits)}"
    earlier = provenance.get("started_from")
    while earlier and all(earlier.get(key) == provenance.get(key) for key in _CREDITED):
        earlier = earlier.get("started_from")  # it only trained on, so there is nothing new to credit
    if earlier is not None:
        terms = f", which is under {_text(earlier['licence'])}," if "licence" in earlier else ""
        yield from _data(earlier, f"The model that it started from{terms}")


def _scores(provenance: dict[str, Any]) -> str:
    if not (scores := provenance.get("validation")):
        return "None were recorded. `latentmt evaluate` measures them."
    pairs = f" {scores['pairs']:,}" if "pairs" in scores else ""
    chrf = f" and chrF {scores['chrf']:.1f}" if "chrf" in scores else ""
    return (
        f"BLEU {scores['bleu']:.1f}{chrf} with default inference, on its{pairs} validation pairs. "
        "Those also chose its weights, so expect less on other text."
    )


def _text(value: object) -> str:
    """Names and licences are anybody's, and stay text."""
    return re.sub(r"([\\`*_\[\]<>|#&~])", r"\\\1", " ".join(str(value).split()))
