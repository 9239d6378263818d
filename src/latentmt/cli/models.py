import sys
from argparse import ArgumentTypeError
from contextlib import suppress
from pathlib import Path

from latentmt.cli.options import add_offline
from latentmt.cli.parser import Parser
from latentmt.errors import LatentMTError
from latentmt.files import read_json
from latentmt.model import store
from latentmt.model.folder import PACKAGED_MODEL, PACKAGED_NAME
from latentmt.model.pairs import Pair, full_name
from latentmt.offline import offline_if


def add_arguments(parser: Parser) -> None:
    parser.usage = "latentmt models list [--all] | install PAIR... | remove PAIR..."
    add = parser.add_argument
    add("action", nargs="?", default="list", choices=["list", "install", "remove"], help="Default: list.")
    add("pairs", nargs="*", type=_pair, metavar="PAIR", help="Such as en-fr. fr-de installs fr-en and en-de.")
    add("--all", dest="lists_all", action="store_true", help="Also list what the registry offers.")
    add_offline(parser)


def run(action: str, pairs: list[Pair], lists_all: bool, offline: bool) -> None:
    if action == "list" and pairs:
        raise LatentMTError("list takes no pair. Leave it out.")
    if action != "list" and (lists_all or not pairs):
        raise LatentMTError(f"{action} takes pairs, and no --all: latentmt models {action} en-fr")
    with offline_if(offline):
        if action == "list":
            _list(lists_all)
        elif action == "install":
            _install(pairs)
        else:
            for folder in dict.fromkeys([*map(store.removable, pairs)]):
                store.remove(folder)
                print(f"{folder.name} is removed.", file=sys.stderr)


def _install(pairs: list[Pair]) -> None:
    from latentmt.model.registry import Registry
    from latentmt.model.registry.installing import is_current

    registry, installed = Registry(), store.installed()
    for pair in dict.fromkeys([leg for one in pairs for leg in registry.way(Pair.wanted(*one))]):
        if pair in installed and is_current(installed[pair], registry.releases[pair]):
            print(f"{pair} is installed already, and up to date.", file=sys.stderr)
        else:
            print(f"{pair} is installed in {registry.install(pair)}.", file=sys.stderr)


def _list(lists_all: bool) -> None:
    installed = store.installed()
    rows = [(pair, _name(folder), store.size_of(folder), "installed") for pair, folder in installed.items()]
    rows.append((store.PACKAGED_PAIR, PACKAGED_NAME, store.size_of(PACKAGED_MODEL), "packaged"))
    if lists_all:
        from latentmt.model.registry import Registry

        offered = (one for pair, one in Registry().releases.items() if pair not in installed)
        rows += [(one.pair, one.architecture, one.size, "available") for one in offered]
    table = [("Pair", "Languages", "Model", "MB", "State")] + [
        (str(pair), " to ".join(map(full_name, pair)), name, f"{size / 1e6:.1f}", state)
        for pair, name, size, state in sorted(rows, key=lambda row: row[0])
    ]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for cells in table:
        print("  ".join(map(format, cells, map("{}{}".format, "<<<><", widths))).rstrip())
    sys.stdout.flush()


def _name(folder: Path) -> str:
    with suppress(OSError, LatentMTError, LookupError, TypeError):
        return str(read_json(folder / store.RECEIPT)["architecture"])
    return "your own"


def _pair(name: str) -> Pair:
    if not (pair := Pair.named(name)):
        raise ArgumentTypeError(f"{name!r} is not a pair of language codes, such as en-fr or zh-Hant-en")
    return pair
