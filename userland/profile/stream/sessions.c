/* Sorts packets into sessions, and notes the rounds and descriptions in them. */
#include <string.h>

#include "../dump/dump.h"
#include "stream.h"

#define RECENT_PACKETS 4
#define SYSTEM_FIELDS_BEFORE_CYCLES 6

bool take_inner_record(struct fields *packet, unsigned *kind, struct fields *payload)
{
    if (packet->end - packet->next < 2 || packet->next[1] > packet->end - packet->next - 2)
        return false;
    *kind = packet->next[0];
    *payload = (struct fields){packet->next + 2, packet->next + 2 + packet->next[1], false};
    packet->next = payload->end;
    return true;
}

static void note_round(struct session *session, struct fields *fields)
{
    struct round round = {.packets = session->packets.count};
    uint64_t *in_order[] = {&round.mode,       &round.flags,          &round.began, &round.took,
                            &round.cycles_max, &round.sampled_cycles, &round.starts};

    for (size_t field = 0; field < sizeof in_order / sizeof *in_order; field++)
        *in_order[field] = take_number(fields);
    for (unsigned total = 0; total < KPROF_TOTALS; total++)
        round.totals[total] = take_number(fields);
    if (!fields->bad)
        PUSH(session->rounds, round);
}

static void note_nodes(struct session *session, struct fields *fields)
{
    struct raw_stacks raw = {0};

    read_stacks(&raw, take_below(fields, KPROF_CPUS_MAX), fields);
    EACH (node, raw.nodes)
        tally_add(&session->nodes,
                  &(struct tally_item){.key = {node->cpu, node->number, node->kind, node->parent,
                                               node->context, node->value}});
    free(raw.nodes.items);
}

static void note_record(struct session *session, unsigned kind, struct fields *fields,
                        size_t offset)
{
    switch (kind) {
    case KPROF_RECORD_ROUND:
        note_round(session, fields);
        break;
    case KPROF_RECORD_STACKS:
        note_nodes(session, fields);
        break;
    case KPROF_RECORD_SYSTEM:
        for (unsigned field = 0; field <= SYSTEM_FIELDS_BEFORE_CYCLES; field++)
            session->cycles_hz = take_number(fields);
        tally_add(&session->descriptions, &(struct tally_item){.key = {kind}, .max = offset});
        break;
    case KPROF_RECORD_IMAGE:
    case KPROF_RECORD_MARKERS:
    case KPROF_RECORD_PROCESS:
    case KPROF_RECORD_LABEL:
    case KPROF_RECORD_THREAD:
    case KPROF_RECORD_MEASURE:
    case KPROF_RECORD_KEY_NAME:
        tally_add(&session->descriptions,
                  &(struct tally_item){.key = {kind, take_number(fields)}, .max = offset});
        break;
    default:
        break;
    }
}

/* Two boots may begin alike, so a first packet is a repeat only straight after itself. */
static bool is_repeat(const struct stream_log *log, const struct session *session,
                      const struct packet *packet, const uint8_t *records)
{
    size_t count = session->packets.count, recent = packet->number ? RECENT_PACKETS : 1;

    for (size_t back = 1; back <= recent && back <= count; back++) {
        const struct packet *earlier = &session->packets.items[count - back];

        if (earlier->number == packet->number && earlier->length == packet->length &&
            memcmp(log->bytes.items + earlier->offset, records, packet->length) == 0)
            return true;
    }
    return false;
}

static struct session *add_session(struct stream_log *log, uint64_t tag)
{
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): where there is room, there are items */
    PUSH(log->sessions, (struct session){.tag = tag});
    return &log->sessions.items[log->sessions.count - 1];
}

void add_packet(struct stream_log *log, struct fields payload)
{
    struct session *session =
        log->sessions.count ? &log->sessions.items[log->sessions.count - 1] : NULL;
    uint64_t tag = take_number(&payload);
    struct packet packet = {.offset = log->bytes.count, .number = take_below(&payload, 1ull << 32)};
    struct fields records, fields;
    unsigned kind;

    packet.length = (uint32_t)(payload.end - payload.next);
    log->is_too_large |= log->bytes.count >> 20 >= STREAM_MIB_MAX;
    if (!has_more(&payload) || log->is_too_large || log->sessions.count > DUMPS_MAX ||
        (session && session->tag == tag && is_repeat(log, session, &packet, payload.next)))
        return;
    if (!session || session->tag != tag ||
        packet.number <= session->packets.items[session->packets.count - 1].number)
        session = add_session(log, tag);
    while (payload.next < payload.end)
        PUSH(log->bytes, *payload.next++);
    PUSH(session->packets, packet);
    for (records = records_of(log, &packet); take_inner_record(&records, &kind, &fields);)
        note_record(session, kind, &fields, (size_t)(fields.next - 2 - log->bytes.items));
}

bool describes_kernel(struct session *session)
{
    tally_settle(&session->descriptions);
    return tally_find(&session->descriptions, KPROF_RECORD_SYSTEM, 0) &&
           tally_find(&session->descriptions, KPROF_RECORD_IMAGE, 0);
}

double session_seconds(const struct session *session)
{
    const struct round *rounds = session->rounds.items;

    return session->rounds.count && session->cycles_hz &&
                   rounds[session->rounds.count - 1].began > rounds->began
               ? (double)(rounds[session->rounds.count - 1].began - rounds->began) /
                     (double)session->cycles_hz
               : 0;
}

void stream_log_free(struct stream_log *log)
{
    EACH (session, log->sessions) {
        free(session->packets.items);
        free(session->rounds.items);
        free(session->descriptions.items);
        free(session->nodes.items);
    }
    free(log->sessions.items);
    free(log->bytes.items);
    *log = (struct stream_log){0};
}
