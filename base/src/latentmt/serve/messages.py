"""The protocol's requests and answers. They also make the OpenAPI description."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, InstanceOf, StringConstraints, WithJsonSchema

from latentmt.text.segment.prepared import Origin

MAX_ALTERNATIVES = 10
MAX_TEXTS = 10_000

Text = Annotated[str, StringConstraints(min_length=1)]
Texts = Annotated[
    list[Annotated[str, StringConstraints(min_length=0)]], Field(min_length=1, max_length=MAX_TEXTS)
]
Code = Annotated[str, StringConstraints(min_length=1, max_length=35, to_lower=True)]
Source = Annotated[Code, Field(description="A language code, or auto.", examples=["en"])]
Target = Annotated[Code, Field(examples=["de"])]


@dataclass(frozen=True)
class Upload:
    filename: str
    content: bytes


class DetectRequest(BaseModel):
    q: Text | Texts
    api_key: str | None = None

    @property
    def texts(self) -> list[str]:
        return [self.q] if isinstance(self.q, str) else self.q

    def shaped(self, values: list[Any]) -> Any:
        """A value for each text, as one value if `q` is one text."""
        return values[0] if isinstance(self.q, str) else values


class TranslateRequest(DetectRequest):
    source: Source
    target: Target
    format: Literal["text", "html"] = "text"
    alternatives: Annotated[int, Field(ge=0, le=MAX_ALTERNATIVES)] = 0
    sentences: bool = Field(False, description="Also give each sentence of plain text, with its confidence.")

    @property
    def is_plain(self) -> bool:
        return self.source != "auto" and self.format == "text" and not self.alternatives


class FileRequest(BaseModel):
    file: Annotated[InstanceOf[Upload], WithJsonSchema({"type": "string", "format": "binary"})]
    source: Source
    target: Target
    api_key: str | None = None


class Detection(BaseModel):
    confidence: Annotated[float, Field(ge=0, le=100)]
    language: str


class Sentence(BaseModel):
    source: str
    translation: str
    confidence: float
    doubtful: bool
    origin: Origin


class Translated(BaseModel):
    translatedText: str | list[str]
    confidence: float | list[float] = Field(description="From 0 to 1: that of the weakest sentence.")
    origin: Origin | list[Origin]
    sentences: list[Sentence] | list[list[Sentence]] | None = None
    alternatives: list[str] | list[list[str]] | None = None
    detectedLanguage: Detection | list[Detection] | None = None


class TranslatedFile(BaseModel):
    translatedFileUrl: str
    doubtful: int = Field(description="How many sentences should be checked.")
    untranslated: int = Field(description="How many sentences or messages were left as they were.")


class Named(BaseModel):
    code: str
    name: str


class Language(Named):
    targets: list[str]


class Pair(BaseModel):
    source: Named
    target: Named


class Settings(BaseModel):
    charLimit: int
    frontendTimeout: int = Field(description="How long a page should wait after a key is pressed, in ms.")
    apiKeys: bool
    keyRequired: bool
    suggestions: bool
    filesTranslation: bool
    fileSizeLimit: int = Field(description="In bytes.")
    supportedFilesFormat: list[str]
    language: Pair


class Health(BaseModel):
    status: Literal["ok"] = "ok"


class Failure(BaseModel):
    error: str
