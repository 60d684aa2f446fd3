"""What other programs read in kprof's exports."""

import re
from collections import Counter

from harness import CROSS, kprof, output_of


def export(form, path, *arguments):
    result = kprof("export", "--format", form, "-o", path, *arguments)
    assert result.returncode == 0, result.stderr
    return path


def folded(*arguments, roots=0):
    """By stack, a tuple of names. `roots` of them are threads or processes, and are left out."""
    result = kprof("export", "--format", "folded", "-o", "-", *arguments)
    assert result.returncode == 0, result.stderr
    stacks = Counter()
    for stack, _, amount in (line.rpartition(" ") for line in result.stdout.splitlines()):
        stacks[tuple(stack.split(";")[roots:])] += int(amount)
    return stacks


def pprof_values(path, *options):
    """Flat and cumulative values by name, with times in nanoseconds and sizes in bytes."""
    text = output_of("go", "tool", "pprof", "-top", "-nodefraction=0", *options, path)
    rows = re.findall(r"^ *(\d+)(?:ns|B)? +\S+% +\S+% +(\d+)(?:ns|B)? +\S+% +(.*)$", text, re.M)
    return {name: (int(flat), int(cumulative)) for flat, cumulative, name in rows}


def callgrind_values(path, event, *options):
    text = output_of("callgrind_annotate", "--threshold=100", "--auto=no", f"--show={event}",
                     f"--sort={event}", *options, path)
    rows = re.findall(r"^ *([\d,]+) .*\?\?\?:(\w+)", text, re.M)
    return +Counter({name: int(amount.replace(",", "")) for amount, name in rows})


def gprof_flat(elf, gmon):
    """The heading's unit, and each function's self amount in it."""
    text = output_of(CROSS["amd64"] + "gprof", "-b", "-p", elf, gmon)
    rows = [row for row in map(str.split, text.splitlines()) if row and row[0][0].isdigit()]
    return (re.search(r"counts as \S+ (\w+)", text)[1],
            +Counter({row[-1]: float(row[2]) for row in rows}))
