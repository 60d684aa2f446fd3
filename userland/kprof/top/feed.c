#include "feed.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "../../postmortem/postmortem.h"
#include "../../profile/dump/dump.h"
#include "../input/choice.h"
#include "../input/spool.h"
#include "serial.h"

/* A copy of an arena that is being written may catch a table half changed. */
#define SNAPSHOT_TRIES 8

double seconds_now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void begin_log(struct feed *feed)
{
    feed->console =
        (struct console){.to = open_memstream(&feed->printed.bytes, &feed->printed.length)};
    feed->bytes_read = 0;
}

static void end_log(struct feed *feed)
{
    fclose(feed->console.to);
    console_free(&feed->console);
    free(feed->printed.bytes);
}

static size_t file_bytes(const struct feed *feed)
{
    struct stat status;

    return fstat(feed->fd, &status) == 0 ? (size_t)status.st_size : 0;
}

static void look_for_arena(struct feed *feed)
{
    size_t length = feed->is_regular ? file_bytes(feed) : 0;
    uint8_t *image = length ? mmap(NULL, length, PROT_READ, MAP_SHARED, feed->fd, 0) : MAP_FAILED;
    char *problem;

    if (image == MAP_FAILED)
        return;
    feed->has_arena = postmortem_find(image, length, &feed->arena_offset, 1, &problem);
    free(problem);
    munmap(image, length);
}

char *feed_open(struct feed *feed, const char *path, unsigned long baud)
{
    bool is_input = strcmp(path, "-") == 0;
    struct stat status;
    char *problem;

    *feed = (struct feed){.path = path};
    begin_log(feed);
    feed->fd = is_input ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_NOCTTY | O_NONBLOCK);
    if (feed->fd < 0 || fstat(feed->fd, &status) != 0)
        return format_text("%s", strerror(errno));
    if (S_ISDIR(status.st_mode))
        return format_text("%s", strerror(EISDIR));
    feed->is_regular = S_ISREG(status.st_mode);
    look_for_arena(feed);
    if (!isatty(feed->fd))
        return baud ? format_text("--baud is for a serial device, and this is none") : NULL;
    if (is_input)
        return format_text("standard input is this terminal; pipe a stream into it");
    problem = make_raw(feed->fd, baud, &feed->settings);
    feed->is_terminal = !problem;
    return problem;
}

void feed_close(struct feed *feed)
{
    if (feed->is_terminal)
        tcsetattr(feed->fd, TCSANOW, &feed->settings);
    if (feed->fd >= 0)
        close(feed->fd);
    end_log(feed);
    EACH (snapshot, feed->snapshots)
        free(snapshot->bytes);
    free(feed->snapshots.items);
}

bool feed_read(struct feed *feed, int milliseconds)
{
    static uint8_t block[65536];
    ssize_t length;

    if (feed->has_arena)
        return false;
    if (feed->is_regular && file_bytes(feed) < feed->bytes_read) { /* a new run has begun it anew */
        end_log(feed);
        begin_log(feed);
        lseek(feed->fd, 0, SEEK_SET);
    }
    if (poll(&(struct pollfd){.fd = feed->fd, .events = POLLIN}, 1, milliseconds) <= 0)
        return false;
    length = read(feed->fd, block, sizeof block);
    feed->has_ended = length == 0 || (length < 0 && errno != EAGAIN && errno != EINTR);
    if (length <= 0)
        return false;
    feed->bytes_read += (uint64_t)length;
    console_read(&feed->console, block, (size_t)length);
    return true;
}

static struct held_dump copy_dump(const void *bytes, size_t length)
{
    return (struct held_dump){.bytes = memcpy(allocate(length + 1, 1), bytes, length),
                              .length = length};
}

static char *take_snapshot(struct feed *feed, struct held_dump *dump)
{
    uint8_t head[POSTMORTEM_HEAD_BYTES], *arena;
    size_t length =
        read_file_at(feed->fd, feed->arena_offset, head, sizeof head) ? postmortem_size(head) : 0;
    char *problem;
    FILE *file;

    if (!length || length > file_bytes(feed))
        return format_text("its arena has gone");
    arena = allocate(length, 1);
    file = open_memstream(&dump->bytes, &dump->length);
    dump->time = seconds_now();
    problem = read_file_at(feed->fd, feed->arena_offset, arena, length)
                  ? postmortem_dump(arena, length, file, NULL)
                  : format_text("its arena has gone");
    fclose(file);
    free(arena);
    if (problem) {
        free(dump->bytes);
        *dump = (struct held_dump){0};
    }
    return problem;
}

static char *moment_of_memory(struct feed *feed, double seconds, struct moment *moment)
{
    struct held_dump dump = {0}, *oldest;
    char *problem = take_snapshot(feed, &dump);

    for (int tries = 1; problem && tries < SNAPSHOT_TRIES; tries++) {
        free(problem);
        problem = take_snapshot(feed, &dump);
    }
    if (problem || !dump.bytes) {
        look_for_arena(feed);
        return problem;
    }
    PUSH(feed->snapshots, dump);
    oldest = feed->snapshots.items;
    while (seconds && feed->snapshots.count > 2 && dump.time - oldest[1].time >= seconds) {
        free(oldest->bytes);
        memmove(oldest, oldest + 1, --feed->snapshots.count * sizeof *oldest);
    }
    moment->now = copy_dump(dump.bytes, dump.length);
    if (seconds && feed->snapshots.count > 1) {
        moment->base = copy_dump(oldest->bytes, oldest->length);
        moment->seconds = dump.time - oldest->time;
    }
    return NULL;
}

static char *moment_of_stream(struct stream_log *log, struct session *session, double seconds,
                              struct moment *moment)
{
    double length = session_seconds(session);
    struct time_range recent = {seconds && length > seconds, length - seconds, .until = INFINITY};
    FILE *file = open_memstream(&moment->now.bytes, &moment->now.length);
    uint64_t written;
    char *problem = write_excerpt(file, log, session, recent, &written);

    /* After a pause, the last round may stand for so long a time that it lies before the range. */
    if (problem && recent.is_given) {
        free(problem);
        recent.is_given = false;
        problem = write_excerpt(file, log, session, recent, &written);
    }
    fclose(file);
    moment->seconds = recent.is_given ? seconds : 0;
    return problem;
}

static bool moment_of_printed(struct feed *feed, struct moment *moment)
{
    fflush(feed->console.to);
    for (size_t index = feed->console.dumps.count; index--;) {
        const struct found_dump *dump = &feed->console.dumps.items[index];
        bool is_over = index + 1 < feed->console.dumps.count || !feed->console.is_open;

        if (is_over && try_reading((struct dump_source){.bytes = (uint8_t *)feed->printed.bytes},
                                   dump) <= READ_DAMAGED) {
            moment->now = copy_dump(feed->printed.bytes + dump->offset, (size_t)dump->length);
            return true;
        }
    }
    return false;
}

static bool moment_of_dump_file(const struct feed *feed, struct moment *moment)
{
    uint8_t magic[KPROF_DUMP_MAGIC_BYTES];
    size_t length = feed->is_regular ? file_bytes(feed) : 0;

    if (length < sizeof magic || !read_file_at(feed->fd, 0, magic, sizeof magic) ||
        !is_dump(magic, sizeof magic))
        return false;
    moment->now = (struct held_dump){.bytes = allocate(length, 1), .length = length};
    return read_file_at(feed->fd, 0, (uint8_t *)moment->now.bytes, length);
}

char *feed_moment(struct feed *feed, double seconds, struct moment *moment)
{
    struct stream_log *log = &feed->console.streams;

    *moment = (struct moment){0};
    if (log->is_too_large || log->sessions.count > DUMPS_MAX ||
        feed->console.dumps.count > DUMPS_MAX)
        return format_text("more than %d MiB or %d dumps have come, the limit; start top again",
                           STREAM_MIB_MAX, DUMPS_MAX);
    if (!feed->has_arena && !log->sessions.count && !feed->console.dumps.count)
        look_for_arena(feed);
    if (feed->has_arena)
        return moment_of_memory(feed, seconds, moment);
    for (size_t index = log->sessions.count; index--;)
        if (describes_kernel(&log->sessions.items[index]))
            return moment_of_stream(log, &log->sessions.items[index], seconds, moment);
    if (moment_of_printed(feed, moment) || moment_of_dump_file(feed, moment))
        return NULL;
    if (log->sessions.count)
        return format_text(
            "its stream has not described the kernel yet, which it does once a second");
    return format_text("no stream, dump or arena in %llu bytes%s",
                       (unsigned long long)feed->bytes_read,
                       feed->is_terminal && feed->bytes_read ? "; is --baud right?" : "");
}

void moment_free(struct moment *moment)
{
    free(moment->now.bytes);
    free(moment->base.bytes);
    *moment = (struct moment){0};
}
