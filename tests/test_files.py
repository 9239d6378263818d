import pytest

from latentmt import LatentMTError, Translator, export, translate_file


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
