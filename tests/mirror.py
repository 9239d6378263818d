"""A registry on loopback, with tiny models in Firefox's format."""

import gzip
import json
import shutil
import threading
from contextlib import contextmanager, suppress
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory

from latentmt.model.pairs import Pair
from tests.model.importers.firefox_models import random_firefox

TOY_MODEL = Path(__file__).parent / "engines" / "format-5"
_KEYS = {"model": "model", "vocab": "vocab", "srcvocab": "srcVocab", "trgvocab": "trgVocab"}


class Mirror:
    """`files` gives each path its bytes, or a function that answers for it."""

    def __init__(self, url):
        self.url, self.files, self.requested = url, {}, []
        self.index = {"baseUrl": f"{url}/files", "models": {}}

    def add(self, name, architecture="tiny", status="Release", metrics=None, **shape):
        files = {}
        with TemporaryDirectory() as folder:
            random_firefox(Path(folder), **shape)
            for file in Path(folder).iterdir():
                path, content = f"{name}/{architecture}/{file.name}.gz", file.read_bytes()
                self.files[f"/files/{path}"] = gzip.compress(content, 1)
                files[key := _KEYS.get(file.name.partition(".")[0], "lexicalShortlist")] = {"path": path}
                if key == "model":
                    hashed = sha256(content).hexdigest()
                    files[key] |= {"uncompressedSize": len(content), "uncompressedHash": hashed}
        source, target = name.split("-")
        entry = {"architecture": architecture, "releaseStatus": status, "files": files}
        entry |= {"sourceLanguage": source, "targetLanguage": target}
        entry |= {"metrics": {"flores200-plus": metrics}} if metrics else {}
        self.index["models"].setdefault(name, []).append(entry)
        return entry

    def path(self, entry, key="model"):
        return f"/files/{entry['files'][key]['path']}"

    @property
    def downloaded(self):
        return [path.split("/")[2] for path in self.requested if "/model." in path]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        mirror = self.server.mirror
        mirror.requested.append(self.path)
        content = ({"/models.json": json.dumps(mirror.index).encode()} | mirror.files).get(self.path)
        with suppress(ConnectionError):
            if content is None:
                self.send_error(404)
            elif callable(content):
                content(self)
            else:
                self.answer(content)

    def answer(self, content, status=200, **headers):
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@contextmanager
def running_mirror():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.mirror = Mirror(f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
        try:
            yield server.mirror
        finally:
            server.shutdown()


def install_toy(store, *names, model=TOY_MODEL):
    """A trained model under other languages' names, for tests that need no download."""
    for name in names:
        description = shutil.copytree(model, store / name) / "model.json"
        languages = dict(zip(("source_language", "target_language"), Pair.named(name), strict=True))
        description.write_text(json.dumps(json.loads(description.read_text()) | languages))
