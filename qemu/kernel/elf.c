/* Reads the headers of a statically linked ELF file of this machine's class and byte order. */
#include "kernel.h"

#define ELF_EXECUTABLE 2
#define SEGMENT_LOAD 1
#define SEGMENT_NOTE 4
#define SEGMENT_EXECUTABLE 1
#define SEGMENT_WRITABLE 2
#define NOTE_BUILD_ID 3

struct elf_header {
    uint8_t ident[16];
    uint16_t type, machine;
    uint32_t version;
    uintptr_t entry, segments_offset, sections_offset;
    uint32_t flags;
    uint16_t header_bytes, segment_bytes, segment_count, section_fields[3];
};

#if __SIZEOF_POINTER__ == 8
struct elf_segment {
    uint32_t type, flags;
    uintptr_t offset, address, physical, file_bytes, memory_bytes, alignment;
};
#else
struct elf_segment {
    uintptr_t type, offset, address, physical, file_bytes, memory_bytes, flags, alignment;
};
#endif

static bool read_exactly(struct inode *inode, void *to, size_t offset, size_t bytes)
{
    return inode_read(inode, to, offset, bytes) == (long)bytes;
}

static void read_build_id(struct inode *inode, uintptr_t offset, struct elf *elf)
{
    struct {
        uint32_t name_bytes, bytes, type, name;
    } note;

    if (read_exactly(inode, &note, offset, sizeof note) && note.type == NOTE_BUILD_ID &&
        note.bytes <= sizeof elf->build_id &&
        read_exactly(inode, elf->build_id, offset + sizeof note, note.bytes))
        elf->build_id_bytes = note.bytes;
}

/* Refuses a file that would load outside [lowest, highest). */
int elf_parse(struct inode *inode, uintptr_t lowest, uintptr_t highest, struct elf *elf)
{
    struct elf_header header;

    if (!read_exactly(inode, &header, 0, sizeof header) ||
        memcmp(header.ident, "\177ELF", 4) != 0 || header.type != ELF_EXECUTABLE ||
        header.machine != ELF_MACHINE || header.entry < lowest || header.entry >= highest)
        return -ENOEXEC;
    *elf = (struct elf){.entry = header.entry};
    for (unsigned index = 0; index < header.segment_count; index++) {
        struct elf_segment from;

        if (!read_exactly(inode, &from, header.segments_offset + index * sizeof from, sizeof from))
            return -ENOEXEC;
        if (from.type == SEGMENT_NOTE)
            read_build_id(inode, from.offset, elf);
        if (from.type != SEGMENT_LOAD || from.memory_bytes == 0)
            continue;
        if (elf->segment_count == SEGMENTS_MAX || from.address < lowest || from.address > highest ||
            from.memory_bytes > highest - from.address || from.file_bytes > from.memory_bytes)
            return -ENOEXEC;
        elf->segments[elf->segment_count++] =
            (struct segment){from.address, from.offset, from.file_bytes, from.memory_bytes,
                             from.flags & SEGMENT_WRITABLE};
        if (from.flags & SEGMENT_EXECUTABLE && !elf->text_end) {
            elf->text_start = from.address;
            elf->text_end = from.address + from.memory_bytes;
        }
    }
    return 0;
}

struct kprof_image elf_image(const struct elf *elf, const char *name)
{
    return (struct kprof_image){
        .name = name,
        .text_start = elf->text_start,
        .text_end = elf->text_end,
        .build_id = elf->build_id,
        .build_id_bytes = elf->build_id_bytes,
    };
}
