"""Records with named fields, flat or under "translation": JSON Lines, Parquet and Hugging Face."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from latentmt.errors import LatentMTError, require_extra
from latentmt.formats.headers import find_column
from latentmt.formats.reading import Pair, Request, file_lines, opened

HUB_PREFIX = "hf:"
_SEPARATOR = r"(?<!^[A-Za-z]):|:(?![\\/])"  # any colon but a Windows drive's
_PARQUET_BATCH_ROWS = 4096
_SURROGATE = re.compile("[\ud800-\udfff]")


def read_json_lines(path: Path, request: Request) -> Iterator[Pair]:
    return _pairs(_json_records(path, request.encoding), f"{path}, line", request)


def read_json(path: Path, request: Request) -> Iterator[Pair]:
    """An array of records, which cannot be streamed, or else JSON Lines."""
    first = next(filter(str.strip, file_lines(path, request.encoding)), "")
    if not first.lstrip().startswith("["):
        return read_json_lines(path, request)
    try:
        records = json.loads("\n".join(file_lines(path, request.encoding)))
    except (ValueError, RecursionError) as error:
        raise LatentMTError(f"{path} is not valid JSON ({error}). Correct it or export it again.") from None
    return _pairs(enumerate(records, 1), f"{path}, record", request)


def read_parquet(path: Path, request: Request) -> Iterator[Pair]:
    require_extra("hub", "Reading Parquet", "pyarrow")
    import pyarrow.parquet

    with opened(path) as stream:
        try:
            batches = pyarrow.parquet.ParquetFile(stream).iter_batches(_PARQUET_BATCH_ROWS)
            records = (record for batch in batches for record in batch.to_pylist())
            yield from _pairs(enumerate(records, 1), f"{path}, row", request)
        except (pyarrow.ArrowException, OSError) as error:
            raise LatentMTError(
                f"{path} is not valid Parquet ({_first_line(error)}). Export it again."
            ) from None


def read_hub_data_set(data: str, request: Request) -> Iterator[Pair]:
    """Stream `hf:NAME[:CONFIG][:SPLIT]`."""
    require_extra("hub", "Reading a Hugging Face data set", "datasets")
    import datasets

    name, *options = re.split(_SEPARATOR, data.removeprefix(HUB_PREFIX))
    if not name or len(options) > 2:
        raise LatentMTError(f"Cannot understand {data}. Write hf:NAME[:CONFIG][:SPLIT].")
    try:
        if len(options) == 1 and options[0] not in datasets.get_dataset_config_names(name):
            options.insert(0, "")
        config, split = [*options, "", ""][:2]
        records = datasets.load_dataset(name, config or None, split=split or "train", streaming=True)
        yield from _pairs(enumerate(records, 1), f"{data}, row", request)
    except LatentMTError:
        raise
    except Exception as error:  # The library, its HTTP client and its parsers share no error type.
        raise LatentMTError(
            f"Cannot read {data}: {_first_line(error)}\nCheck hf:NAME[:CONFIG][:SPLIT] and the connection."
        ) from None


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]


def _json_records(path: Path, encoding: str) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(file_lines(path, encoding), 1):
        if line.strip():
            try:
                yield number, json.loads(line)
            except (ValueError, RecursionError) as error:
                raise LatentMTError(
                    f"{path}, line {number}: not valid JSON ({getattr(error, 'msg', error)}). "
                    "Write one whole object on each line."
                ) from None


def _pairs(records: Iterable[tuple[int, Any]], place: str, request: Request) -> Iterator[Pair]:
    keys: tuple[str, ...] | None = None
    for number, record in records:
        where = f"{place} {number}"
        if not isinstance(record, dict):
            raise LatentMTError(f"{where}: not an object. {_example(request)}")
        if isinstance(record.get("translation"), dict):
            record = record["translation"]
        if tuple(record) != keys:
            keys = tuple(record)
            source_key, target_key = _find_keys(keys, where, request)
        yield _text(record, source_key, where), _text(record, target_key, where)


def _text(record: dict[str, Any], key: str | None, where: str) -> str:
    value = None if key is None else record[key]
    if isinstance(value, dict | list | bytes):
        raise LatentMTError(
            f"{where}: {key!r} must hold text, not a {type(value).__name__}. Make it a string."
        )
    text = "" if value is None else str(value)
    if _SURROGATE.search(text):
        raise LatentMTError(f"{where}: {key!r} escapes half of a character. Correct or delete the record.")
    return text


def _find_keys(keys: tuple[str, ...], where: str, request: Request) -> tuple[str, str | None]:
    source = find_column(keys, request.source_language, where, is_source=True)
    target = find_column(keys, request.target_language, where, is_source=False)
    if source is None or source == target or (target is None and request.needs_targets):
        missing = request.source_language if source is None else request.target_language
        raise LatentMTError(f"{where}: no field for {missing} among {list(keys)}. {_example(request)}")
    return keys[source], None if target is None else keys[target]


def _example(request: Request) -> str:
    return f'Write records as {{"{request.source_language}": "...", "{request.target_language}": "..."}}.'
