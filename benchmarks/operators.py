"""Where one pass spends its time, by ONNX Runtime's profiler, whose own cost inflates the small operators.

python benchmarks/operators.py MODEL SOURCES.txt
"""

import json
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from common import print_table

from latentmt.engines.folder import ModelFolder
from latentmt.engines.onnx import open_session

SENTENCES, SHOWN = 300, 6


def main(location: str, sources: str) -> None:
    model = ModelFolder(location)
    lines = map(model.pipeline().prepare, Path(sources).read_text().splitlines()[:SENTENCES])
    sentences = [sentence for line in lines for sentence in line.sentences]
    plain = open_session(graph := model.file("one_pass.onnx"))
    with TemporaryDirectory() as folder:
        options = plain.get_session_options()
        options.enable_profiling, options.profile_file_prefix = True, f"{folder}/profile"
        session = type(plain)(graph, options, providers=plain.get_providers())
        for sentence in sentences:
            session.run(None, {"source": np.array([sentence], np.int64)})
        events = json.loads(Path(session.end_profiling()).read_bytes())
    times, calls = Counter(), Counter()
    for event in events:
        if event["cat"] == "Node":
            times[event["args"]["op_name"]] += event["dur"]
            calls[event["args"]["op_name"]] += 1
    rows = [(name, calls[name], time) for name, time in times.most_common(SHOWN)]
    rows.append(
        ("The rest", calls.total() - sum(row[1] for row in rows), times.total() - sum(row[2] for row in rows))
    )
    print_table(
        ["Operator", "Calls a sentence", "Share"],
        [(name, count // len(sentences), f"{time / times.total():.0%}") for name, count, time in rows],
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
