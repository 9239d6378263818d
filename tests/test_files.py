import os

import pytest

from latentmt import LatentMTError, Translator, export, files, translate_file


@pytest.mark.parametrize("output", ["loop", "loop/inner"])
@pytest.mark.parametrize("source", [["folder"], ["folder/a.txt"], ["folder/a.txt", "b.txt"], None])
def test_an_output_in_a_loop_of_links_is_refused(tmp_path, source, output):
    (tmp_path / "loop").symlink_to("loop")
    (tmp_path / "folder").mkdir()
    (tmp_path / "folder" / "a.txt").write_text("Hello.\n")
    with pytest.raises(LatentMTError, match="loop of symbolic links"):
        if source:
            translate_file(Translator(), [tmp_path / name for name in source], tmp_path / output)
        else:
            export(None, tmp_path / output)
    assert (tmp_path / "loop").is_symlink()


def test_two_writers_of_one_file_do_not_mix(tmp_path):
    with files.binary_output(tmp_path / "a") as first:
        first.write(b"first")
        with files.binary_output(tmp_path / "a") as second:
            second.write(b"the second")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"first"]


@pytest.mark.parametrize("name", ["a" * 245, "ä" * 125])
def test_a_long_name_can_be_written(tmp_path, name):
    files.write_text(tmp_path / name, "text")
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_only_an_abandoned_partial_file_is_cleared(tmp_path):
    abandoned, live = (tmp_path / f".a.{os.getpid()}.{digit * 8}.partial" for digit in "01")
    abandoned.touch(), live.touch(), os.utime(abandoned, (0, 0))
    if os.name == "posix":
        (tmp_path / ".a.999999999.partial").touch()
    files.write_text(tmp_path / "a", "text")
    assert {*tmp_path.iterdir()} == {live, tmp_path / "a"}


@pytest.mark.skipif(os.name != "posix" or os.geteuid(), reason="only root can give a file away")
def test_a_replaced_file_keeps_its_owner(tmp_path):
    (path := tmp_path / "a").touch()
    os.chown(path, 12, 34)
    with files.binary_output(path) as stream:
        stream.write(b"new")
    assert (path.stat().st_uid, path.stat().st_gid) == (12, 34)


def test_a_folder_stays_if_its_replacement_cannot_take_its_place(tmp_path, monkeypatch):
    (tmp_path / "a/old").mkdir(parents=True)
    rename = type(tmp_path).replace

    def refuse(source, target):
        if source.suffix == ".partial":
            raise PermissionError
        return rename(source, target)

    monkeypatch.setattr(type(tmp_path), "replace", refuse)
    with pytest.raises(PermissionError), files.written_aside(tmp_path / "a") as aside:
        aside.mkdir()
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["a", "old"]
