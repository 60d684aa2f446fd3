/* A stream, as docs/format.md describes it: sessions, made of rounds, made of packets. */
#ifndef STREAM_H
#define STREAM_H

#include "../dump/fields.h"
#include "tally.h"

struct packet {
    size_t offset; /* of its records, in the log's bytes */
    uint32_t length, number;
};

/* A ROUND record. Its times are in cycles. */
struct round {
    size_t packets; /* of its session, up to its own */
    uint64_t mode, flags, began, took, cycles_max, sampled_cycles, starts;
    uint64_t totals[KPROF_TOTALS];
};

/* From a boot or a reset to the next. */
struct session {
    uint64_t tag, cycles_hz;
    VECTOR(struct packet) packets;
    VECTOR(struct round) rounds;
    struct tally descriptions; /* by kind and number; the maximum is where the latest lies */
    struct tally nodes;        /* by the fields of a struct raw_node */
};

/* The bytes at the end of what has come that may begin a packet. Zeroed at first. */
struct packet_finder {
    size_t used;
    uint8_t bytes[KPROF_PACKET_BYTES];
};

/* Zeroed means empty. */
struct stream_log {
    VECTOR(uint8_t) bytes;
    VECTOR(struct session) sessions; /* it stops growing one beyond DUMPS_MAX */
    bool is_too_large;
};

/* packets.c. Adds the intact packets among the bytes, which may come in pieces of any size. */
void find_packets(struct packet_finder *finder, struct stream_log *log, const uint8_t *bytes,
                  size_t length);

/* At the end: a false start may still be hiding a short packet. */
void find_last_packets(struct packet_finder *finder, struct stream_log *log);

/* sessions.c */
void add_packet(struct stream_log *log, struct fields payload);
void stream_log_free(struct stream_log *log);

/* Takes the next of a packet's records. Returns false at the end. */
bool take_inner_record(struct fields *packet, unsigned *kind, struct fields *payload);

static inline struct fields records_of(const struct stream_log *log, const struct packet *packet)
{
    return (struct fields){log->bytes.items + packet->offset,
                           log->bytes.items + packet->offset + packet->length, false};
}

/* Whether it has said what nothing can be read without. */
bool describes_kernel(struct session *session);

/* From its first round to its last; 0 if it has no clock. */
double session_seconds(const struct session *session);

/* In seconds from a session's first round. Zeroed means all of it. */
struct time_range {
    bool is_given;
    double from, until;
    bool wants_slices; /* so that the dump tells when, within the range, each amount came */
};

/* excerpt.c. Writes a dump. Returns null; or a message to free, and then it has written nothing. */
char *write_excerpt(FILE *to, const struct stream_log *log, struct session *session,
                    struct time_range range, uint64_t *length);

struct record_writer;

/*
 * unpack.c. Writes a PACKED_EVENTS record as EVENTS, if any of it lies in [from, until). Returns
 * how many events it has, and stores the time of the first.
 */
uint64_t unpack_events(struct record_writer *writer, struct fields payload, uint64_t from,
                       uint64_t until, uint64_t *first);

#endif
