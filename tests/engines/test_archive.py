import os
import subprocess
import sys
import tempfile
from pathlib import Path
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZIP_LZMA, ZIP_STORED, ZipFile, ZipInfo

import pytest

from latentmt import LatentMTError, Translator

MODEL = Path(__file__).parent / "format-4"
LINE = "The cat sees the dog."
FORKING = """
import os, sys
from latentmt import Translator
translator = Translator(sys.argv[1])
if not os.fork():
    sys.exit()
os.wait()
print(translator.translate(sys.argv[2], use="teacher"))
"""


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """Where archives are unpacked."""
    (folder := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.setenv("TMPDIR", str(folder))
    return folder


@pytest.fixture
def zipped(tmp_path):
    def write(method=ZIP_STORED, extra=None, without=None):
        with ZipFile(path := tmp_path / "model.zip", "w", method) as archive:
            for file in sorted(MODEL.iterdir()):
                if file.name != without:
                    archive.write(file, file.name)
            if extra is not None:
                with archive.open(ZipInfo(extra), "w") as member:
                    member.write(b"extra")
        return path

    return write


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork")
def test_the_unpacked_files_outlast_a_forked_child_and_go_with_their_parent(zipped, scratch):
    result = subprocess.run([sys.executable, "-c", FORKING, zipped(), LINE], capture_output=True, text=True)
    assert result.stdout.strip() == Translator(MODEL).translate(LINE, use="teacher"), result.stderr
    assert [*scratch.iterdir()] == []


@pytest.mark.parametrize("name", ["", ".", "..", "/"])
def test_a_member_that_names_no_file_is_passed_over(zipped, name):
    assert Translator(zipped(extra=name)).translate(LINE) == Translator(MODEL).translate(LINE)


@pytest.mark.parametrize(
    ("method", "damage"),
    [
        (ZIP_STORED, lambda data: data.replace("é.txt".encode(), b"\xff\xff.txt")),
        (ZIP_STORED, lambda data: data[:5000] + data[6000:]),
        *(
            (method, lambda data: data[:100] + bytes(200) + data[300:])
            for method in (ZIP_STORED, ZIP_DEFLATED, ZIP_BZIP2, ZIP_LZMA)
        ),
    ],
    ids=["name", "gap", "stored", "deflated", "bzip2", "lzma"],
)
def test_a_damaged_archive_is_named_and_leaves_nothing(zipped, scratch, method, damage):
    path = zipped(method, extra="é.txt")
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(LatentMTError, match=r"model\.zip cannot be unpacked: it is damaged"):
        Translator(path)
    assert [*scratch.iterdir()] == []


def test_a_missing_file_is_named_within_the_archive(zipped):
    with pytest.raises(LatentMTError, match=r"model\.zip.student\.bin is missing"):
        Translator(zipped(without="student.bin")).translate(LINE)
