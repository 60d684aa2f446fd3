"""Made-up programs, gmon.out files and traces, whose profiles are known by construction."""

import struct

from dump_spec import events_record, make_dump
from harness import CROSS, WORD_BYTES, output_of

BASE = 0x100000
STEP = 32


def address(index):
    return BASE + STEP * index


def link_program(arch, path, names, base=BASE, flags=("--build-id",)):
    """Function i is STEP bytes at address(i)."""
    source = path.with_suffix(".s")
    source.write_text(".text\n" + "".join(
        f'.globl "{name}"\n.type "{name}", @function\n"{name}": .skip {STEP}\n'
        f'.size "{name}", {STEP}\n' for name in names))
    output_of(CROSS[arch] + "as", source, "-o", path.with_suffix(".o"))
    output_of(CROSS[arch] + "ld", *flags, f"-Ttext={base:x}", f"-e{base}", "-znoexecstack",
              path.with_suffix(".o"), "-o", path)
    return path


def codes(arch):
    return ">" if arch == "powerpc" else "<", "Q" if WORD_BYTES[arch] == 8 else "I"


def gnu_gmon(arch, ticks, arcs=(), blocks=(), rate=100, bin_bytes=STEP):
    """ticks is a list by bin, arcs are (caller, callee, calls), blocks (function, runs)."""
    order, word = codes(arch)
    parts = [struct.pack(f"{order}4sI12x", b"gmon", 1),
             struct.pack(f"{order}B2{word}2I15sc{len(ticks)}H", 0, BASE,
                         BASE + bin_bytes * len(ticks), len(ticks), rate, b"seconds", b"s", *ticks)]
    parts += [struct.pack(f"{order}B2{word}I", 1, address(caller) + 16, address(callee) + 4, calls)
              for caller, callee, calls in arcs]
    parts += [struct.pack(f"{order}BI2{word}", 2, 1, address(function), runs)
              for function, runs in blocks]
    return b"".join(parts)


def bsd_gmon(arch, ticks, arcs=()):
    order, word = codes(arch)
    header = f"{order}2{word}3I12x"
    return (struct.pack(header, BASE, address(len(ticks)), struct.calcsize(header) + 2 * len(ticks),
                        0x51879, 100)
            + struct.pack(f"{order}{len(ticks)}H", *ticks)
            + b"".join(struct.pack(f"{order}3{word}", address(caller) + 16, address(callee) + 4, n)
                       for caller, callee, n in arcs))


def measures_dump(functions, time=None, measures=(), arcs=(), extra=(), rate=100):
    """A dump of the program with these functions, on one CPU.

    A stack is "outer;inner", or "@inner" for a place with no stack. `time` has the samples of each.
    A measure is (name, unit, key's name, flags, rate, [(stack, key, amount), ...]), and an arc is
    (caller, callee, calls). With flag 16, an amount is a list of single ones.
    """
    offsets = {name: STEP * index for index, name in enumerate(functions)}
    items, body = [(1, 0, 7)], []

    def add_item(kind, parent, context, value):
        items.append((kind + 32 + 64, len(items) + 1 - parent, context, value))
        return len(items)

    def add_stack(stack, innermost_kind):
        parent, names = 0, stack.split(";")
        for depth, name in enumerate(names, 1):
            parent = add_item(innermost_kind if depth == len(names) else 3, parent, 1,
                              offsets[name] + 8)
        return parent

    for stack, count in (time or {}).items():
        if stack[0] == "@":
            body.append((6, 0, 0, offsets[stack[1:]] + 8, count))
        else:
            add_item(6, add_stack(stack, 4), 1, count)
    for number, (name, unit, key, flags, per_second, amounts) in enumerate(measures, 1):
        body.append((20, number, flags, per_second, name.encode(), unit.encode(), key.encode()))
        is_billed = flags // 16 % 2
        for stack, key, amount in amounts:
            where = ((0, is_billed, offsets[stack[1:]] + 8) if stack[0] == "@"
                     else (add_stack(stack, 3), 1))
            if is_billed:
                body.append((24, 0, number, *where, key, len(amount), sum(amount), max(amount)))
                body += [(25, number, each // 10 * 10, 9, 1) for each in amount]
            else:
                body.append((21, 0, number, *where, key, amount))
    body += [(8, 0, 0, 0, offsets[caller] + 16, 0, offsets[callee] + 4, calls)
             for caller, callee, calls in arcs]
    return make_dump((1, 62, 8, 0, 1, 0, rate),
                     (3, 0, 0, BASE, STEP * len(functions), 0, b"kernel", b""),
                     *((9, 0, number, *item) for number, item in enumerate(items, 1)),
                     *body, *extra)


def trace_dump(functions, cpus, rate=10**9, machine=(62, 8, 0), extra=(), piece=200):
    """A dump of the program with these functions. `cpus` has a (first thread, events) for each CPU.

    Events are as for events_record, but a call may name its function. Every `piece` of them make a
    record, and a record whose first event is None is left out.
    """
    body = [(1, *machine, len(cpus), 0, 0, rate, 0),
            (3, 0, 0, BASE, STEP * len(functions), 0, b"kernel", b""), *extra]
    places = {name: address(index) for index, name in enumerate(functions)}
    for cpu, (thread, events) in enumerate(cpus):
        clock = events[0][0] if events else 0
        for first in range(0, len(events), piece):
            items = [(time, kind, places[args[0]] + (STEP - 4 if kind == "exit" else 4))
                     if args and args[0] in places else (time, kind, *args)
                     for time, kind, *args in filter(None, events[first:first + piece])]
            if events[first]:
                body.append(events_record(cpu, clock, thread, items, [BASE, 2 * BASE]))
            for time, kind, *args in items:
                clock = clock if kind == "lost" else time
                thread = args[0] if kind == "switch" else thread
    return make_dump(*body)


def script(text):
    """Events from "TIME KIND ARG...; ...", where "+f" enters f and "-f" exits it."""
    events = []
    for time, kind, *args in map(str.split, text.split(";")):
        events.append((int(time), "enter" if kind[0] == "+" else "exit", kind[1:])
                      if kind[0] in "+-" else (int(time), kind, *map(int, args)))
    return events
