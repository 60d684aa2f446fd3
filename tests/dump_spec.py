"""A second reader of dumps, written from docs/format.md alone."""

import struct
import zlib
from collections import namedtuple
from dataclasses import dataclass, field

Image = namedtuple("Image", "flags start length bias name build_id")
ITEM_NUMBERS = {4: ("markers", 2), 5: ("counters", 2), 6: ("samples", 3), 7: ("coarse", 4),
                8: ("arcs", 6)}


@dataclass
class Dump:
    """Each item of a list is a tuple that begins with the list's subject."""
    system: list = field(default_factory=list)
    images: dict = field(default_factory=dict)
    markers: list = field(default_factory=list)
    counters: list = field(default_factory=list)
    samples: list = field(default_factory=list)
    coarse: list = field(default_factory=list)
    arcs: list = field(default_factory=list)


class Payload:
    def __init__(self, data):
        self.rest = data

    def take(self, count):
        assert count <= len(self.rest)
        taken, self.rest = self.rest[:count], self.rest[count:]
        return taken

    def number(self):
        [byte] = self.take(1)
        return byte if byte < 128 else byte - 128 + 128 * self.number()

    def numbers(self, count):
        return [self.number() for _ in range(count)]

    def string(self):
        return self.take(self.number())


def records(data):
    assert data[:8] == b"\x89KPROF\x01\x00"
    offset = 8
    while offset < len(data):
        kind, length = struct.unpack_from("<HH", data, offset)
        end = offset + 4 + length
        assert struct.unpack_from("<I", data, end) == (zlib.crc32(data[offset:end]),)
        yield kind, Payload(data[offset + 4:end])
        offset = end + 4


def parse_dump(data):
    dump = Dump()
    *body, (last_kind, end) = records(data)
    assert body[0][0] == 1 and last_kind == 2 and end.number() == len(body)
    for kind, payload in body:
        if kind == 1:
            dump.system = payload.numbers(6)
        elif kind == 3:
            number = payload.number()
            dump.images[number] = Image(*payload.numbers(4), payload.string(), payload.string())
        else:
            name, count = ITEM_NUMBERS[kind]
            subject = payload.number()
            while payload.rest:
                getattr(dump, name).append((subject, *payload.numbers(count)))
    return dump
