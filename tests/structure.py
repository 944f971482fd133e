#!/usr/bin/env python3
"""structure.py OBJECT_FOLDER TINY_TOOL...: checks the rules of the source tree that no compiler does.

Run it from the top of the tree. It prints each breach, and then exits 1.
"""
import graphlib
import pathlib
import re
import subprocess
import sys
from collections.abc import Iterator

LAYERS = ["base", "io", "stream", "spill", "analysis", "table"]
TINY_LAYERS = LAYERS[:3]
FIELDS = pathlib.Path("lib/stream/fields.h")
MANUAL = pathlib.Path("man/traceweir.5")
FIELD_DEFINITION = re.compile(r'^#define (F_\w+) "(\w+)"', re.M)
BARE_FIELD = re.compile(r'\bevent_(?:json|string|int|time|has|is|real|flag)\([^,()]+,\s*"(\w+)"')

Needs = dict[pathlib.Path, set[pathlib.Path]]


def sources(*folders: str) -> dict[pathlib.Path, str]:
    paths = (path for folder in folders for path in sorted(pathlib.Path(folder).rglob("*.[ch]")))
    return {path: path.read_text() for path in paths}


def layers() -> Iterator[str]:
    """A folder of lib includes, by path, only from itself and those before it."""
    for path, text in sources("lib").items():
        if path.parts[1] not in LAYERS:
            yield f"{path}: is in none of the layers {', '.join(LAYERS)}"
            continue
        allowed = LAYERS[:LAYERS.index(path.parts[1]) + 1]
        for header in re.findall(r'^#include "(.*)"', text, re.M):
            if header.split("/")[0] not in allowed:
                yield f"{path}: includes {header}, which is in none of {', '.join(allowed)}"


def fields() -> Iterator[str]:
    """There is one list of field names, which the code uses and the manual explains."""
    code = sources("cmd", "lib")
    used = set(re.findall(r"\bF_\w+", "".join(text for path, text in code.items() if path != FIELDS)))
    explained = set(re.findall(r"\w+", "".join(
        re.findall(r"^\.(?:It )?Li .*|^\.Bd(?s:.*?)^\.Ed", MANUAL.read_text(), re.M))))
    for macro, name in FIELD_DEFINITION.findall(code.pop(FIELDS)):
        if macro not in used:
            yield f"{FIELDS}: nothing uses {macro}"
        if name not in explained:
            yield f"{MANUAL}: lacks the field {name}"
    for path, text in code.items():
        for macro, _ in FIELD_DEFINITION.findall(text):
            yield f"{path}: {macro} belongs in {FIELDS}"
        for name in BARE_FIELD.findall(text):
            yield f"{path}: reads the field {name} by a bare string"


def needs_of(objects: pathlib.Path) -> dict[str, Needs]:
    """For each tool, the files whose symbols each of its files, or of lib's, uses."""
    symbols = {}
    for path in sources("cmd", "lib"):
        if path.suffix == ".c":
            listing = subprocess.run(["nm", "-gP", objects / path.with_suffix(".o")], check=True,
                                     capture_output=True, text=True).stdout
            symbols[path] = [line.split()[:2] for line in listing.splitlines()]
    tools = {}
    for tool in sorted(main.parent for main in pathlib.Path("cmd").glob("*/main.c")):
        own = [path for path in symbols if path.is_relative_to(tool) or path.is_relative_to("lib")]
        home = {name: path for path in own for name, kind in symbols[path] if kind != "U"}
        tools[tool.name] = {path: {home[name] for name, kind in symbols[path] if kind == "U" and name in home}
                            for path in own}
    return tools


def circles(tools: dict[str, Needs]) -> Iterator[str]:
    """No file of a tool needs one that needs it in turn."""
    for needs in tools.values():
        try:
            graphlib.TopologicalSorter(needs).prepare()
        except graphlib.CycleError as circle:
            yield "a circle: " + " is needed by ".join(map(str, circle.args[1]))


def archives(tools: dict[str, Needs], tiny_tools: list[str]) -> Iterator[str]:
    """A tool that needs only the tiny library links no more. The linker checks the converse."""
    for tool, needs in tools.items():
        used = {needed.parts[1] for path in needs if path.parts[0] == "cmd"
                for needed in needs[path] if needed.parts[0] == "lib"}
        if used <= set(TINY_LAYERS) and tool not in tiny_tools:
            yield f"Makefile: {tool} needs only {', '.join(TINY_LAYERS)}, so it belongs in TINY_TOOLS"


def main() -> int:
    tools = needs_of(pathlib.Path(sys.argv[1]))
    breaches = sorted({*layers(), *fields(), *circles(tools), *archives(tools, sys.argv[2:])})
    print(*breaches, sep="\n", end="\n" if breaches else "", file=sys.stderr)
    return 1 if breaches else 0


if __name__ == "__main__":
    sys.exit(main())
