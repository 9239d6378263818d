"""Non-autoregressive translation with continuous latent variables."""

from latentmt.api import evaluate, train, translate_file
from latentmt.errors import LatentMTError
from latentmt.text.glossary import Glossary
from latentmt.translator import Alternative, Translation, Translator
from latentmt.version import __version__ as __version__

__all__ = [
    "Alternative",
    "Glossary",
    "LatentMTError",
    "Translation",
    "Translator",
    "evaluate",
    "train",
    "translate_file",
]
