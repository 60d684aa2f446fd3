"""The RAM file system of qemu/kernel/disk.c, inside the file that backs the guest's memory."""

import mmap
import os
import struct
from dataclasses import dataclass
from pathlib import Path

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


def create_memory(path: Path, order: str, bootargs: str, files: dict[str, bytes]) -> None:
    if len(os.fsencode(bootargs)) >= BOOTARGS_BYTES:
        raise RunError(f"BOOTARGS is too long; it has room for about {BOOTARGS_BYTES} bytes")
    with path.open("w+b") as file:
        file.truncate(MEMORY_BYTES)
        memory = mmap.mmap(file.fileno(), MEMORY_BYTES)
    with memory:
        index = blocks_for(inode_offset(INODES) - DISK_START)
        for number, (name, data) in enumerate(files.items()):
            blocks = range(index + 1, index + 1 + blocks_for(len(data)))
            if len(os.fsencode(name)) >= PATH_BYTES:
                raise RunError(f"{name}: a guest's file name has at most {PATH_BYTES - 1} bytes")
            if len(blocks) > FILE_BLOCKS or blocks.stop > BLOCKS:
                raise RunError(f"{name} is too large for the guest's disk")
            struct.pack_into(order + INODE, memory, inode_offset(number),
                             len(data), 0, 0o755, 0, index, os.fsencode(name))
            struct.pack_into(f"{order}{len(blocks)}I", memory, block_offset(index), *blocks)
            memory.seek(block_offset(blocks.start))
            memory.write(data)
            index = blocks.stop
        struct.pack_into(order + HEADER, memory, DISK_START,
                         DISK_MAGIC, 0, 0, index, 0, os.fsencode(bootargs))


def read_file(memory: mmap.mmap, order: str, index: int, size: int) -> bytes:
    count = min(blocks_for(size), FILE_BLOCKS)
    blocks = struct.unpack_from(f"{order}{count}I", memory, block_offset(index))
    return b"".join(memory[block_offset(block):block_offset(block + 1)] if block
                    else bytes(BLOCK_BYTES) for block in blocks)[:size]


def read_aftermath(path: Path, order: str) -> Aftermath:
    with path.open("rb") as file:
        memory = mmap.mmap(file.fileno(), MEMORY_BYTES, prot=mmap.PROT_READ)
    with memory:
        _, state, status, *_ = struct.unpack_from(order + HEADER, memory, DISK_START)
        files = {}
        for number in range(INODES):
            size, *_, index, raw = struct.unpack_from(order + INODE, memory, inode_offset(number))
            name = os.fsdecode(raw.partition(b"\0")[0])
            if 0 < index < BLOCKS and "/" not in name and name not in ("", ".", ".."):
                files[name] = read_file(memory, order, index, size)
        return Aftermath(state, status, files)
