/* The framing of a dump. */
#ifndef DUMP_H
#define DUMP_H

#include "profile.h"

#define DUMP_HEADER_BYTES (KPROF_DUMP_MAGIC_BYTES + 2)

bool is_dump(const uint8_t *bytes, size_t length);
uint32_t dump_checksum(const uint8_t *bytes, size_t length);

#endif
