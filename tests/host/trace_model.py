"""A made-up kernel that runs at random, and bills each moment as the manual says."""

import random
from collections import Counter, defaultdict

FUNCTIONS = [f"f{index}" for index in range(7)]


class Thread:
    def __init__(self, number, hidden):
        """`hidden` are the calls that it is in before the trace first sees it."""
        self.number, self.is_seen = number, False
        self.stack = ["[toplevel]" if number else "[no thread]", *hidden]
        self.spent = [None] * len(self.stack)

    def context(self):
        """Where the frames since the last interrupt begin."""
        return max(depth for depth, name in enumerate(self.stack)
                   if depth == 0 or name.startswith("[interrupt"))


class Model:
    def __init__(self, seed, cpus, steps, mid_call):
        self.chance, self.now = random.Random(seed), 1000
        self.self, self.total, self.blocked = Counter(), Counter(), Counter()
        self.calls, self.recursive, self.edges = Counter(), Counter(), Counter()
        self.running_stacks, self.blocked_stacks = Counter(), Counter()
        self.durations = defaultdict(list)
        hidden = 4 if mid_call else 0
        self.own = [Thread(0, []) for _ in range(cpus)]
        self.waiting = [Thread(number, self.chance.choices(FUNCTIONS, k=hidden))
                        for number in range(1, 6)]
        self.running = list(self.own)
        self.events = [[(self.now, "start", 1)] for _ in range(cpus)]
        for thread in self.own:
            thread.is_seen = True
        for _ in range(steps):
            self.step(self.chance.randrange(cpus))
        self.finish()

    def cpus(self):
        return [(0, events) for events in self.events]

    def emit(self, cpu, *event):
        time = self.chance.choice([1, 3, 40, 900])
        self.now += time
        for thread in self.running:
            self.self[thread.stack[-1]] += time
            self.running_stacks[tuple(thread.stack[thread.context():])] += time
            self.total.update({name: time for name in thread.stack[thread.context():]})
            for depth in range(thread.context(), len(thread.stack)):
                if thread.spent[depth] is not None:
                    thread.spent[depth] += time
        for thread in self.waiting + self.own:
            if thread.is_seen and thread not in self.running:
                self.blocked.update({name: time for name in thread.stack})
                self.blocked_stacks[tuple(thread.stack)] += time
        for each in range(len(self.events)) if cpu is None else [cpu]:
            self.events[each].append((self.now, *event))

    def push(self, cpu, kind, argument):
        thread, name = self.running[cpu], argument if kind == "enter" else f"[{kind} {argument}]"
        self.emit(cpu, kind, argument)
        if kind != "interrupt":
            self.edges[thread.stack[-1], name] += 1
        repeats = kind != "interrupt" and name in thread.stack[thread.context():]
        (self.recursive if repeats else self.calls)[name] += 1
        thread.stack.append(name)
        thread.spent.append(0)

    def pop(self, cpu):
        thread = self.running[cpu]
        self.emit(cpu, *(["leave"] if thread.stack[-1][0] == "[" else ["exit", thread.stack[-1]]))
        name, spent = thread.stack.pop(), thread.spent.pop()
        if spent is not None:
            self.durations[name].append(spent)

    def switch(self, cpu, thread):
        self.emit(cpu, "switch", thread.number)
        self.waiting = [each for each in [*self.waiting, self.running[cpu]]
                        if each.number and each is not thread]
        self.running[cpu], thread.is_seen = thread, True

    def step(self, cpu):
        roll = self.chance.random()
        if roll < 0.1:
            self.switch(cpu, self.chance.choice([*self.waiting, self.own[cpu]]))
        elif roll < 0.2:
            self.push(cpu, self.chance.choice(["syscall", "trap", "interrupt"]),
                      self.chance.randrange(2))
        elif roll < 0.55 or len(self.running[cpu].stack) == 1:
            self.push(cpu, "enter", self.chance.choice(FUNCTIONS))
        else:
            self.pop(cpu)

    def unwind(self, cpu):
        while len(self.running[cpu].stack) > 1:
            self.pop(cpu)

    def finish(self):
        for cpu, thread in enumerate(self.own):
            self.switch(cpu, thread)
            self.unwind(cpu)
        for thread in list(self.waiting):
            self.switch(0, thread)
            self.unwind(0)
        self.emit(None, "mark", 0, 0)
