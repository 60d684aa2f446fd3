"""Turns "FLAGS : FILES" lines into a compilation database, for clang-tidy and editors."""

import json
import os
import shlex
import sys

entries = {}
for line in sys.stdin:
    flags, _, files = line.partition(" : ")
    for file in files.split():
        entries.setdefault(file, {"directory": os.getcwd(), "file": file,
                                  "arguments": ["clang", *shlex.split(flags), "-c", file]})
json.dump(list(entries.values()), sys.stdout, indent=1)
