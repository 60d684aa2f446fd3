/* Console logs. Half of the mutations put the checks of lines and packets right. */
#include "userland/profile/console/console.h"

#include <string.h>

#include "exercise.h"
#include "userland/kprof/input/choice.h"
#include "userland/profile/dump/record_writer.h"

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t length, size_t room, unsigned seed)
{
    length = LLVMFuzzerMutate(bytes, length, room);
    for (size_t at = 0; seed % 2 && at + TEXT_LINE_CHARACTERS <= length; at++) {
        if (bytes[at] == KPROF_TEXT_PREFIX[0]) {
            unsigned check = text_line_check(bytes + at);

            bytes[at + TEXT_LINE_CHARACTERS - 2] = (uint8_t)KPROF_TEXT_DIGITS[check >> 6];
            bytes[at + TEXT_LINE_CHARACTERS - 1] = (uint8_t)KPROF_TEXT_DIGITS[check & 63];
        }
    }
    for (size_t at = 0; seed % 2 && at + 8 <= length; at++) {
        size_t checked = KPROF_RECORD_HEAD_BYTES + bytes[at + 2];

        if (bytes[at] + 256 * bytes[at + 1] == KPROF_PACKET_KIND && at + checked + 4 <= length)
            store32(bytes + at + checked, dump_checksum(bytes + at, checked));
    }
    return length;
}

static char *decode(struct console *console, const uint8_t *bytes, size_t length, size_t piece)
{
    char *decoded = NULL;
    size_t decoded_bytes;

    console->to = open_memstream(&decoded, &decoded_bytes);
    for (size_t done = 0; done < length; done += piece)
        console_read(console, bytes + done, length - done < piece ? length - done : piece);
    console_finish(console);
    free(console_add_streams(console, (struct time_range){length % 4 == 3, 0.25, 1, length % 2}));
    fclose(console->to);
    require(decoded_bytes == console->written, "it knows how much it wrote");
    return decoded;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    struct console whole = {0}, pieces = {0};
    char *decoded = decode(&whole, bytes, length, length),
         *again = decode(&pieces, bytes, length, 7);
    struct input_file input = {.path = "log", .source.bytes = (uint8_t *)decoded};
    char *problem = whole.dumps.count ? choose_dump(&input, &whole.dumps, 0) : NULL;

    require(whole.written == pieces.written && memcmp(decoded, again, whole.written) == 0,
            "the size of the pieces makes no difference");
    if (whole.dumps.count && !problem)
        require(read_and_check(&input.source) != READ_COMPLETE || !input.source.lost_lines,
                "a dump that lost a line is not complete");
    free(problem);
    free(decoded);
    free(again);
    console_free(&whole);
    console_free(&pieces);
    return 0;
}
