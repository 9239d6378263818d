import os
import subprocess
import sys
from contextlib import contextmanager

import pytest


@contextmanager
def _serving(*arguments, key=""):
    line = [sys.executable, "-m", "latentmt", "serve", "--port", "0", *map(str, arguments)]
    environment = os.environ | {"LATENTMT_API_KEY": key}
    with subprocess.Popen(
        line, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, env=environment
    ) as process:
        try:
            process.url = process.stdout.readline().split()[-1]
            assert process.url.startswith("http://127.0.0.1:")
            yield process
        finally:
            process.kill()


@pytest.fixture(scope="session")
def serving():
    return _serving


@pytest.fixture(scope="session")
def url():
    with _serving() as process:
        yield process.url


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
