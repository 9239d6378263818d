"""The names of a model's files. Each table's name stands in its own module."""

DESCRIPTION, PROVENANCE, CARD = "model.json", "provenance.json", "README.md"
FIREFOX_WEIGHTS = "model*.bin"  # perhaps gzipped
INT8_FILES = {
    "latent": "student.bin",
    "score": "student.bin",
    "teacher": "teacher.bin",
    "shallow": "shallow.bin",
}


def half_precision_file(network: str) -> str:
    return f"{network}.safetensors"
