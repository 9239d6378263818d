"""Non-autoregressive translation with continuous latent variables."""

from latentmt.api import evaluate, export, train, translate_file
from latentmt.corpus.glossary import Glossary
from latentmt.errors import LatentMTError
from latentmt.translator import Translator
from latentmt.translator.results import Alternative, Translation
from latentmt.version import __version__ as __version__

__all__ = [
    "Alternative",
    "Glossary",
    "LatentMTError",
    "Translation",
    "Translator",
    "evaluate",
    "export",
    "train",
    "translate_file",
]
