/*
 * Sums some rounds of a session into a dump. A round that is not seen from its start to its end has
 * only some of the tables, which would skew the shares; so at either end such a one is left out.
 */
#include "../dump/record_writer.h"
#include "stream.h"

/* Samples are compared with the time only if the rounds at the ends took less than this part. */
#define SHARP_ENDS 50

/* Slices are made longer until there are no more amounts than this in all of them. */
#define SLICED_ITEMS_MAX 1000000

/* Where the numbers of an item lie in its tally's key. */
enum {
    KIND,
    SUBJECT,
    FIELDS
};

/* Likewise for a node. */
enum {
    NODE_CPU,
    NODE_NUMBER,
    NODE_KIND,
    NODE_PARENT,
    NODE_CONTEXT,
    NODE_VALUE
};

struct excerpt {
    const struct stream_log *log;
    struct session *session;
    struct round base;       /* the last that is left out before it; zeroed if none is */
    struct round last;       /* the last that it has */
    bool has_start, has_end; /* of what the log has of the session */
    uint64_t from, until;    /* in cycles, for events */
    size_t first_packet;     /* that may hold one of those */
    size_t events_end;       /* the packets from here on hold none, and none that is lost did */
    size_t first_round, end_round;
    struct tally counts;
    uint64_t items; /* that were summed into those */
    uint64_t seen[KPROF_TOTALS];
    bool *whole_nodes; /* for each: whether all its callers are described */
    uint64_t run[KPROF_RUN_ITEMS];
    struct record_writer writer;
};

static double seconds_at(const struct session *session, size_t round)
{
    return ((double)session->rounds.items[round].began - (double)session->rounds.items->began) /
           (double)session->cycles_hz;
}

/* A round has what was counted since the one before. It belongs where the middle of that lies. */
static size_t rounds_before(const struct session *session, double seconds)
{
    size_t count = 0;

    while (count < session->rounds.count &&
           (seconds_at(session, count) + seconds_at(session, count ? count - 1 : 0)) / 2 < seconds)
        count++;
    return count;
}

static uint64_t whole_milliseconds(double seconds)
{
    return seconds > 0 && seconds < 1e15 ? (uint64_t)(seconds * 1000 + 0.5) : 0;
}

static uint64_t cycles_at(const struct session *session, double seconds)
{
    double cycles = seconds * (double)session->cycles_hz;

    return cycles < 0x1p63 ? add_counts(session->rounds.items->began, (uint64_t)cycles)
                           : UINT64_MAX;
}

static char *choose_rounds(struct excerpt *excerpt, struct time_range range)
{
    const struct session *session = excerpt->session;
    size_t first = 0, end = session->rounds.count;

    excerpt->until = UINT64_MAX;
    if (range.is_given) {
        if (!session_seconds(session))
            return format_text(
                "this stream has no times: it is too short, or its kernel has no cycles_hz");
        first = rounds_before(session, range.from);
        end = rounds_before(session, range.until);
        if (first >= end)
            return format_text(
                "no round of the stream lies in that range: it has %zu in %.3f seconds",
                session->rounds.count, session_seconds(session));
        excerpt->from = range.from > 0 ? cycles_at(session, range.from) : 0;
        excerpt->until = cycles_at(session, range.until);
        excerpt->run[KPROF_RUN_FLAGS] |= KPROF_RUN_EXCERPT;
        excerpt->run[KPROF_RUN_FROM_MS] =
            whole_milliseconds(seconds_at(session, first ? first - 1 : 0));
        excerpt->run[KPROF_RUN_UNTIL_MS] = whole_milliseconds(seconds_at(session, end - 1));
    }
    excerpt->first_packet = first > 1 ? session->rounds.items[first - 2].packets : 0;
    excerpt->has_start = first == 0;
    excerpt->has_end = end == session->rounds.count;
    if (first == 0 && session->packets.items->number) {
        excerpt->run[KPROF_RUN_FLAGS] |= KPROF_RUN_JOINED_LATE;
        first = end != 0;
    }
    if (first)
        excerpt->base = session->rounds.items[first - 1];
    if (end)
        excerpt->last = session->rounds.items[end - 1];
    excerpt->first_round = first;
    excerpt->end_round = end;
    return NULL;
}

static unsigned count_key_fields(const uint64_t *key)
{
    switch (key[KIND]) {
    case KPROF_RECORD_COUNTERS:
    case KPROF_RECORD_THREAD_TICKS:
        return 1;
    case KPROF_RECORD_SAMPLES:
    case KPROF_RECORD_STACK_TICKS:
    case KPROF_RECORD_HISTOGRAM:
        return 2;
    case KPROF_RECORD_COARSE:
        return 3;
    case KPROF_RECORD_BILLS:
        return key[FIELDS + 1] ? 4 : 5;
    case KPROF_RECORD_ARCS:
        return 5;
    default:
        return 0;
    }
}

/* KPROF_TOTALS if it counts toward none. */
static enum kprof_total total_of(const uint64_t *key)
{
    if (key[KIND] == KPROF_RECORD_COUNTERS)
        return key[FIELDS] <= KPROF_TICKS_BAD_CPU   ? KPROF_TOTAL_TICKS
               : key[FIELDS] <= KPROF_CALLS_OUTSIDE ? KPROF_TOTAL_CALLS
                                                    : KPROF_TOTALS;
    if (key[KIND] == KPROF_RECORD_THREAD_TICKS || key[KIND] == KPROF_RECORD_HISTOGRAM)
        return KPROF_TOTALS;
    return key[KIND] == KPROF_RECORD_ARCS    ? KPROF_TOTAL_CALLS
           : key[KIND] == KPROF_RECORD_BILLS ? KPROF_TOTAL_BILLS
                                             : KPROF_TOTAL_TICKS;
}

static void sum_record(struct excerpt *excerpt, unsigned kind, struct fields *fields)
{
    uint64_t subject = take_number(fields);

    while (has_more(fields)) {
        struct tally_item item = {.key = {kind, subject}};
        enum kprof_total total;

        if (!count_key_fields(item.key))
            return;
        for (unsigned field = 0; field < count_key_fields(item.key); field++)
            item.key[FIELDS + field] = take_number(fields);
        item.sums[0] = take_number(fields);
        if (kind == KPROF_RECORD_BILLS) {
            item.sums[1] = take_number(fields);
            item.max = take_number(fields);
        }
        if (fields->bad)
            return;
        tally_add(&excerpt->counts, &item);
        excerpt->items++;
        if ((total = total_of(item.key)) != KPROF_TOTALS)
            excerpt->seen[total] += item.sums[0];
    }
}

/* An event may be sent rounds after its time, but not before. */
static void read_packets(struct excerpt *excerpt)
{
    const struct session *session = excerpt->session;

    for (size_t index = excerpt->first_packet; index < session->packets.count; index++) {
        struct fields records = records_of(excerpt->log, &session->packets.items[index]), fields;
        bool is_early = index < excerpt->base.packets, is_late = index >= excerpt->last.packets;
        unsigned kind;

        while (take_inner_record(&records, &kind, &fields)) {
            uint64_t events, time;

            if (kind != KPROF_RECORD_PACKED_EVENTS) {
                if (!is_early && !is_late)
                    sum_record(excerpt, kind, &fields);
                continue;
            }
            events = unpack_events(&excerpt->writer, fields, excerpt->from, excerpt->until, &time);
            if (!is_late && (!is_early || excerpt->has_start))
                excerpt->seen[KPROF_TOTAL_EVENTS] += events;
            if (time < excerpt->until)
                excerpt->events_end = session->packets.count;
            else if (excerpt->events_end > index)
                excerpt->events_end = index + 1;
        }
    }
    tally_settle(&excerpt->counts);
}

static void put_descriptions(struct excerpt *excerpt)
{
    const struct stream_log *log = excerpt->log;

    EACH (item, excerpt->session->descriptions) {
        const uint8_t *record = log->bytes.items + item->max;

        begin_record(&excerpt->writer, record[0]);
        put_raw(&excerpt->writer, record + 2, record[1]);
    }
}

/* A parent's number is lower than its child's, so it has been judged already. */
static bool is_whole(const struct excerpt *excerpt, uint64_t cpu, uint64_t number)
{
    const struct tally *nodes = &excerpt->session->nodes;
    const struct tally_item *node = tally_find(nodes, cpu, number);

    return node && excerpt->whole_nodes[node - nodes->items];
}

static void put_nodes(struct excerpt *excerpt)
{
    struct record_writer *writer = &excerpt->writer;
    struct tally *nodes = &excerpt->session->nodes;
    uint64_t next = 0;

    tally_settle(nodes);
    excerpt->whole_nodes = allocate(nodes->count, sizeof *excerpt->whole_nodes);
    EACH (item, *nodes) {
        const uint64_t *node = item->key;
        bool is_thread = node[NODE_KIND] == KPROF_FRAME_THREAD;

        excerpt->whole_nodes[item - nodes->items] =
            is_thread || !node[NODE_PARENT] || is_whole(excerpt, node[NODE_CPU], node[NODE_PARENT]);
        if (node[NODE_NUMBER] != next)
            begin_record(writer, 0);
        if (begin_item(writer, KPROF_RECORD_STACKS, node[NODE_CPU]))
            PUT(writer, node[NODE_NUMBER]);
        if (is_thread)
            PUT(writer, KPROF_FRAME_THREAD, node[NODE_PARENT], node[NODE_VALUE]);
        else
            PUT(writer, node[NODE_KIND] + KPROF_HAS_PARENT + KPROF_HAS_CONTEXT,
                node[NODE_NUMBER] - node[NODE_PARENT], node[NODE_CONTEXT], node[NODE_VALUE]);
        next = node[NODE_NUMBER] + 1;
    }
}

static bool is_described(const struct excerpt *excerpt, const uint64_t *key)
{
    const uint64_t *stack = &key[FIELDS + (key[KIND] == KPROF_RECORD_BILLS)];

    return (key[KIND] != KPROF_RECORD_STACK_TICKS &&
            (key[KIND] != KPROF_RECORD_BILLS || !stack[0])) ||
           (is_whole(excerpt, key[SUBJECT], stack[0]) && is_whole(excerpt, key[SUBJECT], stack[1]));
}

/* `are_amounts` chooses what a measure sums, or else the rest. */
static void put_counts(struct excerpt *excerpt, const struct tally *counts, bool are_amounts)
{
    EACH (item, *counts) {
        enum kprof_total total = total_of(item->key);

        if ((total == KPROF_TOTAL_TICKS || total == KPROF_TOTAL_BILLS) != are_amounts)
            continue;
        if (!is_described(excerpt, item->key)) {
            excerpt->run[KPROF_RUN_UNDESCRIBED] += item->sums[0];
            continue;
        }
        begin_item(&excerpt->writer, (unsigned)item->key[KIND], item->key[SUBJECT]);
        put_numbers(&excerpt->writer, &item->key[FIELDS], count_key_fields(item->key));
        PUT(&excerpt->writer, item->sums[0]);
        if (item->key[KIND] == KPROF_RECORD_BILLS)
            PUT(&excerpt->writer, item->sums[1], item->max);
    }
}

/* The first round's own counts have no known beginning, so they go with the second's. */
static uint64_t time_before(const struct session *session, size_t round)
{
    return session->rounds.items[round ? round - 1 : 0].began;
}

/* How many rounds make a slice; 0 if the stream's times are of no use. */
static size_t rounds_in_slice(const struct excerpt *excerpt)
{
    const struct session *session = excerpt->session;
    size_t first = excerpt->first_round ? excerpt->first_round : 1, slices = SLICES_MAX;

    if (!session->cycles_hz || first >= excerpt->end_round)
        return 0;
    for (size_t round = first; round < excerpt->end_round; round++)
        if (time_before(session, round + 1) <= time_before(session, round))
            return 0;
    if (excerpt->items > SLICED_ITEMS_MAX && excerpt->counts.count > SLICED_ITEMS_MAX / slices)
        slices = 1 + SLICED_ITEMS_MAX / excerpt->counts.count;
    return (excerpt->end_round - first + slices - 1) / slices;
}

static void put_slice(struct excerpt *excerpt, size_t first, size_t end)
{
    const struct session *session = excerpt->session;
    const struct round *rounds = session->rounds.items;
    struct excerpt slice = {0};

    for (size_t index = first ? rounds[first - 1].packets : 0; index < rounds[end - 1].packets;
         index++) {
        struct fields records = records_of(excerpt->log, &session->packets.items[index]), fields;
        unsigned kind;

        while (take_inner_record(&records, &kind, &fields))
            sum_record(&slice, kind, &fields);
    }
    tally_settle(&slice.counts);
    begin_record(&excerpt->writer, KPROF_RECORD_SLICE);
    PUT(&excerpt->writer, session->cycles_hz, rounds->began, time_before(session, first),
        time_before(session, end));
    put_counts(excerpt, &slice.counts, true);
    free(slice.counts.items);
}

static void put_amounts(struct excerpt *excerpt, bool wants_slices)
{
    size_t rounds = wants_slices ? rounds_in_slice(excerpt) : 0;

    if (!rounds)
        put_counts(excerpt, &excerpt->counts, true);
    for (size_t first = excerpt->first_round, end; rounds && first < excerpt->end_round;
         first = end) {
        end = (first ? first : 1) + rounds;
        put_slice(excerpt, first, end < excerpt->end_round ? end : excerpt->end_round);
    }
}

static uint64_t gain(uint64_t before, uint64_t after)
{
    return after > before ? after - before : 0;
}

static void note_what_is_missing(struct excerpt *excerpt)
{
    const struct session *session = excerpt->session;
    const struct round *base = &excerpt->base, *last = &excerpt->last;
    size_t first = excerpt->has_start ? 0 : base->packets - 1;
    size_t end = excerpt->has_end                      ? session->packets.count
                 : excerpt->events_end > last->packets ? excerpt->events_end
                                                       : last->packets;
    bool is_late = excerpt->run[KPROF_RUN_FLAGS] & KPROF_RUN_JOINED_LATE;
    struct damage damage = {.kept_records = end - first};

    damage.lost_records = excerpt->run[KPROF_RUN_LOST_PACKETS] =
        gain(end - first, session->packets.items[end - 1].number + 1ull -
                              (is_late ? 0 : session->packets.items[first].number));
    for (unsigned total = 0; total < KPROF_TOTALS; total++)
        excerpt->run[KPROF_RUN_MISSED + total] =
            gain(excerpt->seen[total] + (is_late ? 0 : base->totals[total]), last->totals[total]);
    damage.inputs = damage.lost_records || excerpt->run[KPROF_RUN_UNDESCRIBED];
    put_damage(&excerpt->writer, &damage);
}

/* The duration lets a reader see that samples never came, so it is given only if it is sharp. */
static void note_duration(struct excerpt *excerpt)
{
    const struct round *base = &excerpt->base, *last = &excerpt->last;
    uint64_t cycles = gain(base->sampled_cycles, last->sampled_cycles);
    uint64_t blur = add_counts(base->mode ? base->took : 0, last->mode ? last->took : 0);

    excerpt->run[KPROF_RUN_CYCLES_MAX] = last->cycles_max;
    if (!cycles || blur > cycles / SHARP_ENDS || (base->starts && !base->sampled_cycles) ||
        excerpt->run[KPROF_RUN_MISSED + KPROF_TOTAL_TICKS] >
            (base->packets && excerpt->has_start ? base->totals[KPROF_TOTAL_TICKS] : 0) ||
        excerpt->run[KPROF_RUN_UNDESCRIBED])
        return;
    excerpt->run[KPROF_RUN_CYCLES] = cycles;
    excerpt->run[KPROF_RUN_CYCLES_HZ] = excerpt->session->cycles_hz;
    excerpt->run[KPROF_RUN_STARTS] = gain(base->starts, last->starts) + 1;
}

char *write_excerpt(FILE *to, const struct stream_log *log, struct session *session,
                    struct time_range range, uint64_t *length)
{
    struct excerpt excerpt = {.log = log, .session = session};
    char *problem = describes_kernel(session)
                        ? choose_rounds(&excerpt, range)
                        : format_text("its stream ends before it has described the kernel, which "
                                      "it does once a second; capture more of it");

    if (problem)
        return problem;
    excerpt.run[KPROF_RUN_FLAGS] |= KPROF_RUN_STREAMED | (uint16_t)excerpt.last.flags;
    if (excerpt.has_end && (excerpt.last.mode || excerpt.last.packets < session->packets.count))
        excerpt.run[KPROF_RUN_FLAGS] |= KPROF_RUN_UNENDED;
    begin_dump(&excerpt.writer, to);
    put_descriptions(&excerpt);
    put_run_items(&excerpt.writer, excerpt.run); /* early, so that a reader allows for gaps */
    put_nodes(&excerpt);
    read_packets(&excerpt);
    put_counts(&excerpt, &excerpt.counts, false);
    put_amounts(&excerpt, range.wants_slices);
    note_what_is_missing(&excerpt);
    note_duration(&excerpt);
    put_run_items(&excerpt.writer, excerpt.run);
    end_dump(&excerpt.writer);
    *length = excerpt.writer.written;
    free(excerpt.counts.items);
    free(excerpt.whole_nodes);
    return NULL;
}
