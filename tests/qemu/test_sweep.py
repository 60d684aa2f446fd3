"""An interrupt before each instruction of each hook, in each state of tests/guest/sweep_scenes.h.

On x86 it is an NMI. objdump judges that no instruction was left out, and dump_spec the counts.
"""

import functools
import re
import struct
from collections import Counter, defaultdict, namedtuple

from dump_spec import events, parse_dump
from harness import CROSS, by_function, output_of

Replay = namedtuple("Replay", "pc began ended witnessed dump")
Instruction = namedtuple("Instruction", "function text following")
CALLS_DROPPED, EVENTS_DROPPED, EVENTS_UNFINISHED = 5, 8, 10
LONG_WAIT, RING_SLOTS, CALLS_WHEN_FULL = 4000, 32, 10
CALL = ["enter subject", "exit subject"]
TRAP = ["interrupt", "enter other", "exit other", "leave"]
X86_HOOKS = {"__fentry__", "__return__", "kprof_entry_hook", "kprof_count_stub", "kprof_hook_miss",
             "kprof_hook_to_c", "kprof_timing_to_c"}
POWERPC_HOOKS = {"_mcount", "mexitcount", "kprof_entry_hook", "kprof_count_stub"}


def read_replays(run):
    header = struct.Struct((">" if run.arch == "powerpc" else "<") + "32s5Q")
    data, offset, scenes = (run.out / "sweeps").read_bytes(), 0, defaultdict(list)
    while offset < len(data):
        name, *fields, length = header.unpack_from(data, offset)
        offset += header.size
        scenes[name.rstrip(b"\0").decode()].append(Replay(*fields, data[offset:offset + length]))
        offset += -(-length // 8) * 8
    return scenes


def disassemble(run):
    listing = output_of(CROSS[run.arch] + "objdump", "-d", "--no-show-raw-insn",
                        run.out / "kernel.elf")
    rows = []
    for line in listing.splitlines():
        if label := re.match(r"\w+ <(.*)>:", line):
            function = label[1]
        elif row := re.match(r"\s*(\w+):\t(.*)", line):
            rows.append((int(row[1], 16), function, row[2]))
    return {pc: Instruction(function, text, after[0])
            for (pc, function, text), after in zip(rows, rows[1:])}


def can_follow(code, first, second):
    text = code[first].text
    if not re.match(r"j|call|ret|b(?!s[wfr]|t[src]?[lq]? )", text):
        return second == code[first].following
    if target := re.search(r"[ ,]([0-9a-f]+) <", text.split("#")[0]):
        is_conditional = not re.match(r"jmp|call|bl? ", text)
        return second == int(target[1], 16) or (is_conditional and second == code[first].following)
    return True


def assert_no_instruction_was_skipped(code, path):
    assert code[path[0]].function in ("run_interrupted", "wait_instructions")
    assert code[path[-1]].function == "run_interrupted"
    assert [(hex(first), hex(second)) for first, second in zip(path, path[1:])
            if not can_follow(code, first, second)] == []


def unreached(code, functions, reached):
    """Padding aside. A function ends with its last jump."""
    assert functions <= {instruction.function for instruction in code.values()}
    return [(hex(pc), *instruction[:2]) for pc, instruction in code.items()
            if instruction.function in functions and pc not in reached
            and not re.match(r"(data16 |cs )*nop|xchg +%ax,%ax|lea +0x0\(%esi|\.\.\.|\.long",
                             instruction.text)]


class Judge:
    """A method for each family of scenes says what any replay of it must leave."""

    def __init__(self, run):
        symbols = run.symbols()
        self.name = functools.cache(lambda address: next(iter(by_function(symbols, {address: 1}))))

    def sums(self, dump, items):
        sums = Counter()
        for *_, offset, count in items:
            sums[self.name(dump.images[0].start + offset)] += count
        return sums

    def counters(self, dump):
        return Counter({counter: value for _, counter, value in dump.counters})

    def story(self, replay):
        """The events that are dated within the replay."""
        return [f"{event.kind} {self.name(event.args[0])}" if event.kind in ("enter", "exit")
                else event.kind for event in events(replay.dump)
                if event.kind not in ("start", "lost")
                and replay.began <= event.time <= replay.ended]

    def off(self, state, replay, dump):
        assert not (dump.arcs or dump.samples or dump.frames or dump.counters or dump.coarse)
        assert not list(events(replay.dump))

    def arcs(self, state, replay, dump):
        before = 2 ** int(state[-2:]) - 1 if "carry" in state else 0
        calls = self.sums(dump, dump.arcs)
        outcome = calls["subject"] - before, calls["other"], self.counters(dump)[CALLS_DROPPED]
        assert outcome in {"full": [(0, 0, 3)], "last slot": [(2, 0, 1), (0, 1, 2)]}.get(
            state, [(2, 1, 0)])
        assert len(dump.arcs) == len(calls) and set(calls) <= {"subject", "other"}
        assert not before or replay.witnessed - before in (2, 3)

    def stub(self, state, replay, dump):
        assert self.sums(dump, dump.arcs) == {"enter_stub": 2}

    def samples(self, state, replay, dump):
        before = 2 ** 32 - 1 if "carry" in state else 0
        ticks = self.sums(dump, dump.samples)
        outcome = ticks["subject"] - before, ticks["other"], sum(item[-1] for item in dump.coarse)
        assert outcome in {"full": [(0, 0, 3)], "last slot": [(2, 0, 1), (0, 1, 2)]}.get(
            state, [(2, 1, 0)])

    def stacks(self, state, replay, dump):
        assert sorted(item[-1] for item in dump.stacks) == [1, 2]
        assert not dump.samples and not dump.counters

    def timing(self, state, replay, dump):
        before = 2 ** int(state[-2:]) - 1 if "carry" in state else 0
        calls = {"full": {}, "no arcs": {}, "trap": {"subject": 1, "other": 2}}.get(
            state, {"subject": before + 2, "other": 1})
        assert self.sums(dump, dump.arcs) == calls
        assert self.counters(dump)[CALLS_DROPPED] == 3 * (state == "full")
        # The lead-in's interval is LONG_WAIT and a little more, or else only a little.
        earlier = 0 if state in ("start", "epoch ends", "exit first") else LONG_WAIT
        billed = sum(item[-1] - before * (item[-1] >= before)
                     for item in dump.samples + dump.coarse)
        assert LONG_WAIT <= billed - earlier <= replay.ended - replay.began

    def debt(self, state, replay, dump):
        """Only the trap's two calls have an overhead that an interval can pay."""
        assert self.sums(dump, dump.arcs) == {"subject": 1, "other": 1}
        assert set(self.sums(dump, dump.samples)) <= {"call", "trap", "open_interval"}

    def trace(self, state, replay, dump):
        action = {"mark": ["mark"], "switch": ["switch"], "epoch ends": CALL + ["leave"]}.get(
            state, CALL)
        trap = ["interrupt", "leave"] if "filter" in state else TRAP
        if state in ("start", "epoch ends") and self.counters(dump) == {EVENTS_UNFINISHED: 1}:
            # x86 reads the time first. The dump refuses one from before the ring or the epoch.
            assert self.story(replay) in (TRAP + action[1:], action[:1] + TRAP + action[2:])
        else:
            assert self.story(replay) in interleavings(action, trap)
            assert not dump.counters

    def full(self, state, replay, dump):
        room = int(state[-1])
        assert self.story(replay) in [story[:room] for story in interleavings(CALL, TRAP)]
        assert self.counters(dump) == {EVENTS_DROPPED: 6 + 2 * CALLS_WHEN_FULL - room}

    def turn(self, state, replay, dump):
        """The interrupted event may be lost, but then it is counted."""
        lost = self.counters(dump)[EVENTS_UNFINISHED]
        actions = [CALL] + ([CALL[:1], CALL[1:]] if lost else [])
        assert lost <= 1
        assert any(self.story(replay) in interleavings(action, TRAP) for action in actions)

    def lap(self, state, replay, dump):
        last = (12 * TRAP)[-(RING_SLOTS - len(CALL)):]
        assert_one_slot_at_most_spoilt(self.story(replay), last, self.counters(dump))

    def reset(self, state, replay, dump):
        assert_one_slot_at_most_spoilt(self.story(replay), 2 * TRAP, self.counters(dump))

    def restart(self, state, replay, dump):
        assert replay.witnessed < CALLS_WHEN_FULL
        made = len(self.story(replay)) + self.counters(dump)[EVENTS_DROPPED]
        assert made in (len(CALL), len(CALL) + 12 * len(TRAP) + 2 * CALLS_WHEN_FULL)


def interleavings(action, interrupt):
    return [action[:cut] + interrupt + action[cut:] for cut in range(len(action) + 1)]


def assert_one_slot_at_most_spoilt(story, newer, counters):
    """A hook whose slot has been given away may still store into it."""
    assert counters[EVENTS_UNFINISHED] <= 1
    assert (Counter(newer) - Counter(story)).total() <= 1


def sweep(guest, scene_count, **variables):
    """Returns the kernel's code, and the PCs that were interrupted."""
    run = guest("save_sweeps", kernel="sweep.c", user="save_sweeps.c", BOOTARGS="patch=0",
                **variables)
    code, judge, scenes, failures = disassemble(run), Judge(run), read_replays(run), {}
    parse = functools.cache(parse_dump)
    assert len(scenes) == scene_count
    for name, replays in scenes.items():
        family, state = name.split(", ")
        assert_no_instruction_was_skipped(code, [replay.pc for replay in replays])
        for replay in replays:
            try:
                getattr(judge, family)(state, replay, parse(replay.dump))
            except AssertionError as error:
                failures.setdefault(name, []).append(
                    f"{code[replay.pc].function} at {replay.pc:x}: {str(error).splitlines()[0]}")
    assert not failures, "\n".join(f"{name}: {len(texts)} replays, first in {texts[0]}"
                                   for name, texts in failures.items())
    return code, {replay.pc for replays in scenes.values() for replay in replays}


def test_entry_and_exit_hooks_may_be_interrupted_anywhere(guest, arch):
    code, reached = sweep(guest, 51, PROFILE="timing")
    assert unreached(code, POWERPC_HOOKS if arch == "powerpc" else X86_HOOKS, reached) == []


def test_plain_pg_hooks_may_be_interrupted_anywhere(guest, arch):
    code, reached = sweep(guest, 12, KERNEL_CFLAGS="" if arch == "powerpc" else "-mno-fentry")
    assert unreached(code, {"_mcount" if arch == "powerpc" else "mcount"}, reached) == []


def test_portable_hooks_may_be_interrupted_anywhere(guest):
    code, reached = sweep(guest, 51, PROFILE="timing", HOOKS="portable")
    assert {"__cyg_profile_func_enter", "__cyg_profile_func_exit"} <= {
        code[pc].function for pc in reached}
