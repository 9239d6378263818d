"""The protocol's requests and answers. They also make the OpenAPI description."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, StringConstraints

MAX_ALTERNATIVES = 10
MAX_TEXTS = 10_000

Text = Annotated[str, StringConstraints(min_length=1)]
Code = Annotated[str, StringConstraints(min_length=1, max_length=35, to_lower=True)]


class DetectRequest(BaseModel):
    q: Text
    api_key: str | None = None


class TranslateRequest(BaseModel):
    q: (
        Text
        | Annotated[
            list[Annotated[str, StringConstraints(min_length=0)]], Field(min_length=1, max_length=MAX_TEXTS)
        ]
    )
    source: Annotated[Code, Field(description="A language code, or auto.", examples=["en"])]
    target: Annotated[Code, Field(examples=["de"])]
    format: Literal["text", "html"] = "text"
    alternatives: Annotated[int, Field(ge=0, le=MAX_ALTERNATIVES)] = 0
    api_key: str | None = None

    @property
    def texts(self) -> list[str]:
        return [self.q] if isinstance(self.q, str) else self.q

    def shaped(self, values: list[Any]) -> Any:
        """A value for each text, as one value if `q` is one text."""
        return values[0] if isinstance(self.q, str) else values


class Detection(BaseModel):
    confidence: Annotated[float, Field(ge=0, le=100)]
    language: str


class Translated(BaseModel):
    translatedText: str | list[str]
    alternatives: list[str] | list[list[str]] | None = None
    detectedLanguage: Detection | list[Detection] | None = None


class Language(BaseModel):
    code: str
    name: str
    targets: list[str]


class Health(BaseModel):
    status: Literal["ok"] = "ok"


class Failure(BaseModel):
    error: str
