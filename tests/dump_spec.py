"""A second reader and writer of dumps, written from docs/format.md alone."""

import struct
import zlib
from collections import namedtuple
from dataclasses import dataclass, field

Image = namedtuple("Image", "flags start length bias name build_id")
ITEM_NUMBERS = {4: ("markers", 2), 5: ("counters", 2), 6: ("samples", 3), 7: ("coarse", 4),
                8: ("arcs", 6), 9: ("stacks", 2), 10: ("frames", 5)}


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
    stacks: list = field(default_factory=list)
    frames: list = field(default_factory=list)
    processes: dict = field(default_factory=dict)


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
        elif kind == 11:
            number = payload.number()
            dump.processes[number] = (*payload.numbers(3), payload.string())
        else:
            name, count = ITEM_NUMBERS[kind]
            subject = payload.number()
            while payload.rest:
                getattr(dump, name).append((subject, *payload.numbers(count)))
    return dump


def encode(value):
    if isinstance(value, bytes):
        return encode(len(value)) + value
    return bytes([value]) if value < 128 else bytes([value % 128 + 128]) + encode(value // 128)


def make_dump(*body):
    """Each record is its kind and then its fields. The end record is added."""
    data = b"\x89KPROF\x01\x00"
    for kind, *fields in [*body, (2, len(body))]:
        payload = b"".join(map(encode, fields))
        record = struct.pack("<HH", kind, len(payload)) + payload
        data += record + struct.pack("<I", zlib.crc32(record))
    return data
