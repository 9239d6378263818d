import re
import subprocess
import sys
from pathlib import Path

import pytest

from latentmt import Translator

MANUAL = Path(__file__).parents[2] / "docs" / "usage.md"
FILES = [
    ["Open the pull request.", "", "Buy 3 dogs. They sleep a lot.", "Zoë lives in Zürich."],
    ["Where is the station?", "I can't swim."],
]


def test_the_manuals_program_for_dask_writes_what_one_process_writes(tmp_path):
    pytest.importorskip("distributed")
    program = re.search(r"(?s)## On a cluster.*?```python\n(.*?)```", MANUAL.read_text(encoding="utf-8"))[1]
    (tmp_path / "program.py").write_text(program, encoding="utf-8")
    (tmp_path / "corpus").mkdir()
    for at, lines in enumerate(FILES):
        (tmp_path / "corpus" / f"{at}.en").write_text("\n".join([*lines, ""]), encoding="utf-8")
    subprocess.run([sys.executable, "program.py"], cwd=tmp_path, check=True, timeout=300)
    alone = Translator(glossary={"pull request": "Pull-Request"})
    for part, lines in zip(sorted((tmp_path / "translated").iterdir()), FILES, strict=True):
        assert part.read_text(encoding="utf-8") == "\n".join([*alone.translate(lines), ""])
