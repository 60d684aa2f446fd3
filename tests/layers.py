"""Checks that nothing uses a layer above its own:  layers.py OBJECT_FOLDER...

It runs at the top of the project, and checks each tree that has a file named LAYERS. That file has
a line for each layer, lowest first: where its files are, a space, and what it holds.

    .                   the files directly in the tree's own folder
    NAME                a folder, with all that is below it
    ../NAME/*.h,OTHER   any paths or patterns, with commas between them

A file belongs to the first line that matches it. Whatever the tree includes from outside itself
must be in a layer too, such as `../profile`.

The object of a/b.c is OBJECT_FOLDER/a/b.c.o. The objects in one folder are taken to be linked
together, and each C file must have an object in at least one.
"""

import os
import re
import subprocess
import sys
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

SUFFIXES = (".c", ".h", ".S")


def normal(path):
    return Path(os.path.normpath(path))


def sources_in(paths):
    """Folders stand for all that is below them."""
    files = (file for path in paths for file in (path.rglob("*") if path.is_dir() else [path]))
    return sorted(normal(file) for file in files if file.suffix in SUFFIXES)


def symbols_of(objects):
    """Who defines each global symbol, and a (user, symbol) pair for each undefined one."""
    definers, uses = defaultdict(list), []
    sources = {str(path): source for source, path in objects.items()}
    listing = subprocess.check_output(["nm", "--extern-only", "--portability", "--print-file-name",
                                       "--quiet", *sources], text=True)
    for path, symbol, kind in re.findall(r"^(.*): (\S+) (\S)", listing, re.M):
        if kind in "Uvw":
            uses.append((sources[path], symbol))
        else:
            definers[symbol].append(sources[path])
    return definers, uses


def circles(uses, how):
    """uses[a][b] says why a needs b. Only the first circle is reported."""
    try:
        TopologicalSorter(uses).prepare()
    except CycleError as error:
        files = error.args[1][::-1]
        yield f"a circle of {how}: " + "; ".join(
            f"{user} uses {uses[user][used]}" for user, used in zip(files, files[1:]))


class Tree:
    def __init__(self, declaration):
        self.declaration, self.folder = declaration, declaration.parent
        self.names = [line.split()[0] for line in declaration.read_text().splitlines()
                      if line.strip() and not line.startswith("#")]
        self.level = {}
        for level, name in enumerate(self.names):
            for pattern in name.split(","):
                for source in self.matches(pattern):
                    self.level.setdefault(source, level)

    def matches(self, pattern):
        if pattern == ".":
            return sources_in(path for path in self.folder.iterdir() if path.is_file())
        return sources_in(self.folder.glob(pattern))

    def misdeclared(self):
        for pattern in ",".join(self.names).split(","):
            if not self.matches(pattern):
                yield f"{self.declaration}: no source file matches {pattern}"
        for source in sources_in([self.folder]):
            if source not in self.level:
                yield f"{source} is in no layer of {self.declaration}"

    def upward(self, user, used, what):
        if self.level[used] > self.level[user]:
            yield (f"{user} {what}, but {self.declaration} puts `{self.names[self.level[used]]}`"
                   f" above `{self.names[self.level[user]]}`")

    def bad_includes(self):
        uses = defaultdict(dict)
        for source in self.level:
            for name in re.findall(r'^\s*#\s*include\s*"(.*?)"', source.read_text(), re.M):
                header = normal(source.parent / name)
                if header in self.level:
                    uses[source][header] = header
                    yield from self.upward(source, header, f"includes {header}")
                elif self.folder in source.parents:
                    yield f"{source} includes {header}, which is in no layer of {self.declaration}"
        yield from circles(uses, "includes")

    def bad_symbols(self, objects):
        definers, undefined = symbols_of(objects)
        uses = defaultdict(dict)
        for user, symbol in undefined:
            for definer in definers[symbol]:
                uses[user][definer] = f"{symbol} of {definer}"
                yield from self.upward(user, definer, f"uses {symbol} of {definer}")
        yield from circles(uses, "symbols")

    def problems(self, object_folders):
        yield from self.misdeclared()
        yield from self.bad_includes()
        unbuilt = {source for source in self.level if source.suffix != ".h"}
        for folder in object_folders:
            objects = {source: path for source in self.level
                       if (path := folder / f"{source}.o").exists()}
            unbuilt -= set(objects)
            if objects:
                yield from self.bad_symbols(objects)
        for source in sorted(unbuilt):
            yield f"{source} has no object, so its symbols cannot be checked"


def main():
    declarations = [path for folder in sorted(Path().iterdir())
                    if folder.name != "build" and not folder.name.startswith(".")
                    for path in sorted(folder.rglob("LAYERS"))]
    problems = [problem for declaration in declarations
                for problem in Tree(declaration).problems([*map(Path, sys.argv[1:])])]
    if not declarations:
        problems = ["there is no LAYERS file; run this at the top of the project"]
    # Several CPUs' objects often show the same problem.
    return "\n".join(dict.fromkeys(problems)) or 0


if __name__ == "__main__":
    sys.exit(main())
