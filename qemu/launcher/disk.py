"""The RAM file system of qemu/kernel/disk.c, inside the file that backs the guest's memory.

It is not mapped here, since a mapping turns a full disk into SIGBUS.
"""

import os
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from .settings import RunError

MEMORY_BYTES = 256 << 20
DISK_START = 0x08000000
DISK_END = 0x0F000000
DISK_MAGIC = 0x6B646973
BLOCK_BYTES = 16384
BLOCKS = (DISK_END - DISK_START) // BLOCK_BYTES
FILE_BLOCKS = BLOCK_BYTES // 4
INODES = 256
BOOTARGS_BYTES = 1004
PATH_BYTES = 108
HEADER = f"5I{BOOTARGS_BYTES}s"
INODE = f"5I{PATH_BYTES}s"
HALTED, PANICKED = 1, 2


@dataclass(frozen=True)
class Aftermath:
    state: int
    wait_status: int
    files: dict[str, bytes]  # those in the working directory


def inode_offset(index: int) -> int:
    return DISK_START + struct.calcsize(HEADER) + index * struct.calcsize(INODE)


def block_offset(block: int) -> int:
    return DISK_START + block * BLOCK_BYTES


def blocks_for(length: int) -> int:
    return -(-length // BLOCK_BYTES)


def write_at(memory: BinaryIO, offset: int, data: bytes) -> None:
    memory.seek(offset)
    memory.write(data)


def read_at(memory: BinaryIO, offset: int, length: int) -> bytes:
    memory.seek(offset)
    return memory.read(length)


def unpack_at(memory: BinaryIO, offset: int, layout: str) -> tuple[Any, ...]:
    return struct.unpack(layout, read_at(memory, offset, struct.calcsize(layout)))


def create_memory(path: Path, order: str, bootargs: str, files: dict[str, bytes]) -> None:
    if len(os.fsencode(bootargs)) >= BOOTARGS_BYTES:
        raise RunError(f"BOOTARGS is too long; it has room for about {BOOTARGS_BYTES} bytes")
    with path.open("wb") as memory:
        memory.truncate(MEMORY_BYTES)
        index = blocks_for(inode_offset(INODES) - DISK_START)
        for number, (name, data) in enumerate(files.items()):
            blocks = range(index + 1, index + 1 + blocks_for(len(data)))
            if len(os.fsencode(name)) >= PATH_BYTES:
                raise RunError(f"{name}: a guest's file name has at most {PATH_BYTES - 1} bytes")
            if len(blocks) > FILE_BLOCKS or blocks.stop > BLOCKS:
                raise RunError(f"{name} is too large for the guest's disk")
            write_at(memory, inode_offset(number),
                     struct.pack(order + INODE, len(data), 0, 0o755, 0, index, os.fsencode(name)))
            write_at(memory, block_offset(index), struct.pack(f"{order}{len(blocks)}I", *blocks))
            write_at(memory, block_offset(blocks.start), data)
            index = blocks.stop
        write_at(memory, DISK_START,
                 struct.pack(order + HEADER, DISK_MAGIC, 0, 0, index, 0, os.fsencode(bootargs)))


def read_file(memory: BinaryIO, order: str, index: int, size: int) -> bytes:
    count = min(blocks_for(size), FILE_BLOCKS)
    blocks = unpack_at(memory, block_offset(index), f"{order}{count}I")
    return b"".join(read_at(memory, block_offset(block), BLOCK_BYTES) if block
                    else bytes(BLOCK_BYTES) for block in blocks)[:size]


def read_aftermath(path: Path, order: str) -> Aftermath:
    with path.open("rb") as memory:
        _, state, status, *_ = unpack_at(memory, DISK_START, order + HEADER)
        files = {}
        for number in range(INODES):
            size, *_, index, raw = unpack_at(memory, inode_offset(number), order + INODE)
            name = os.fsdecode(raw.partition(b"\0")[0])
            if 0 < index < BLOCKS and "/" not in name and name not in ("", ".", ".."):
                files[name] = read_file(memory, order, index, size)
        return Aftermath(state, status, files)
