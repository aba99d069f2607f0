"""Checks the rules of docs/architecture.md: no circle of imports, and a core that a browser could run."""

import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

Module = tuple[str, ...]

USE = re.compile(r"^\s*(pub(?:\([\w: ]+\))? )?use ([^;]+);", re.MULTILINE)
PATH = re.compile(r"(?<![\w:])(?:\w+::)+\w+")
PLATFORM = re.compile(
    r"\b(thread|fs|net|process|dirs|tempfile|pollster)::|\bstd::time::[^;]*(Instant|SystemTime)|\bFile::"
    r"|\w\.(metadata|read_dir|canonicalize|exists|is_file)\(\)"
)
# What a browser would replace, and what is behind a feature.
MAY_USE_PLATFORM = [
    "files",
    "job::task",
    "gpu",
    "bench",
    "cli",
    "viewer",
    "live",
    "export::ffmpeg",
    "export::numbered",
    "export::video",
    "scene::watcher",
    "scene::history::recovery",
    "tiles::archive",
    "tiles::disk_cache",
    "tiles::server",
]


def module_of(file: Path) -> Module:
    return tuple(part for part in file.with_suffix("").parts[1:] if part not in ("mod", "lib"))


def code_of(file: Path) -> str:
    return re.sub(r"//.*", "", file.read_text().split("#[cfg(test)]")[0])


def paths_in(tree: str) -> Iterator[Module]:
    """`a::{b, c::d}` gives `a::b` and `a::c::d`."""
    prefixes: list[Module] = [()]
    for text, mark in re.findall(r"([^{},]*)([{},]|$)", tree):
        path = prefixes[-1] + tuple(re.findall(r"[\w*]+", text.split(" as ")[0]))
        if mark == "{":
            prefixes.append(path)
        elif text.strip():
            yield path
        if mark == "}":
            prefixes.pop()


CODE = {module_of(file): code_of(file) for file in Path("src").rglob("*.rs") if file.name != "main.rs"}
USES = {
    module: [(bool(is_public), path) for is_public, tree in USE.findall(code) for path in paths_in(tree)]
    for module, code in CODE.items()
}


def defined_in(module: Module, path: Module) -> Module | None:
    """The file that defines what `module` calls `path`; None for another crate's."""
    if not path or path == ("self",):
        return module
    first, rest = path[0], path[1:]
    if first in ("crate", "super"):
        return defined_in(module[:-1] if first == "super" else (), rest)
    if (*module, first) in CODE:
        return defined_in((*module, first), rest)
    for _, used in USES[module]:
        if used[-1] == first and len(used) > 1 and used[0] != first:
            return defined_in(module, used + rest)
    return (
        module if re.search(rf"\b(struct|enum|type|trait|fn|const|static) {re.escape(first)}\b", CODE[module]) else None
    )


def imports_of(module: Module) -> set[Module]:
    """Neither a re-export counts, nor what a file takes from the folders that it is in."""
    used = [path for is_public, path in USES[module] if not is_public]
    inline = [tuple(path.split("::")) for path in PATH.findall(USE.sub("", CODE[module]))]
    found = (defined_in(module, path) for path in used + inline)
    return {other for other in found if other is not None and other != module[: len(other)]}


def circles() -> Iterator[list[Module]]:
    graph = {module: imports_of(module) for module in CODE}
    while True:
        try:
            return graphlib.TopologicalSorter(graph).prepare()
        except graphlib.CycleError as error:
            circle = error.args[1][::-1]
            graph[circle[0]].remove(circle[1])
            yield circle


def faults() -> Iterator[str]:
    for circle in circles():
        yield " imports ".join("::".join(module) for module in circle)
    for module, code in CODE.items():
        name = "::".join(module)
        if (use := PLATFORM.search(code)) and not any(f"{name}::".startswith(f"{it}::") for it in MAY_USE_PLATFORM):
            yield f"{name} uses {use[0]}; take it from files, job or web_time"


if __name__ == "__main__":
    sys.exit("\n".join(faults()) or None)
