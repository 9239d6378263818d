"""Time `--update` on a file of many keys, of which a few have changed."""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from common import processor

# For each extension: what comes before the entries, an entry, what parts two, and what follows them.
LAYOUTS = {
    "json": ("{\n", '  "{0}": "{1}"', ",\n", "\n}\n"),
    "properties": ("", "{0}={1}", "\n", "\n"),
    "strings": ("", '"{0}" = "{1}";', "\n", "\n"),
    "xml": ("<resources>\n", '  <string name="{0}">{1}</string>', "\n", "\n</resources>\n"),
    "yml": ("", "{0}: {1}", "\n", "\n"),
    "po": ("", 'msgctxt "{0}"\nmsgid "{1}"\nmsgstr "{2}"', "\n\n", "\n"),
}


def write(path: Path, texts: list[str], translation: str = "") -> None:
    before, entry, joint, after = LAYOUTS[path.suffix[1:]]
    entries = (entry.format(f"key{at}", text, translation) for at, text in enumerate(texts))
    path.write_text(before + joint.join(entries) + after, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("formats", nargs="*", default=[*LAYOUTS])
    parser.add_argument("--keys", type=int, default=50_000)
    parser.add_argument("--changed", type=int, default=10)
    options = parser.parse_args()
    print(processor())
    for extension in options.formats:
        with TemporaryDirectory() as folder:
            source, output = Path(folder, f"en.{extension}"), Path(folder, f"de.{extension}")
            command = [sys.executable, "-m", "latentmt", "translate", "-i", source, "-o", output, "--update"]
            texts = [f"Open file number {at}" for at in range(options.keys)]
            write(source, texts)
            write(
                output, texts if extension == "po" else [f"Datei {at}" for at in range(options.keys)], "Datei"
            )
            subprocess.run(command, check=True)
            for at in range(0, options.keys, options.keys // options.changed):
                texts[at] = f"Close the window number {at}"
            write(source, texts)
            started, used = time.perf_counter(), sum(os.times()[2:4])
            subprocess.run(command, check=True, capture_output=True)
            seconds, used = time.perf_counter() - started, sum(os.times()[2:4]) - used
            print(f"{extension:11}{seconds:5.1f} s, {used:5.1f} s of processor time", flush=True)


if __name__ == "__main__":
    main()
