/* Names the events of a trace: the function of each hook, and one for each kind of trap. */
#ifndef CALL_SITES_H
#define CALL_SITES_H

#include "../../profile/dump/events.h"
#include "../cpu/cpu.h"
#include "../model/resolver.h"

#define CALL_SITES_MAX 524288
#define RECENT_SITE_BITS 12

/* An exit closes a call with the same key. Symbols share one with their cold parts. */
#define KEY_NONE 0     /* no exit closes it */
#define KEY_NAMELESS 1 /* all code without a symbol */
#define KEY_FIRST 2

struct call_site {
    uint32_t function; /* NO_FUNCTION for a nameless exit, which adds no function to the report */
    uint32_t key;
};

struct recent_site {
    uint64_t value;
    uint32_t image, kind_plus_one; /* the second is 0 while empty */
    struct call_site site;
};

struct call_sites {
    struct resolver resolver;
    struct map indexes, keys, symbols, tail_calls;
    VECTOR(struct call_site) known;
    VECTOR(char *) texts; /* that the maps refer to */
    uint32_t toplevel, no_thread;
    const struct cpu_type *cpu;
    bool is_closed;   /* no more may be added */
    bool has_refused; /* one was not added, so the replay must stop */
    struct recent_site recent[1 << RECENT_SITE_BITS];
};

void call_sites_init(struct call_sites *sites, struct analysis *analysis,
                     struct analysis_options options);
void call_sites_free(struct call_sites *sites);

/* Fills in `recent`, and returns its site. */
struct call_site call_site_find(struct call_sites *sites, const struct event *event,
                                struct recent_site *recent);

/* For the events from EVENT_ENTER to EVENT_LEAVE. The last is a trap of unknown kind. */
static inline struct call_site call_site_of(struct call_sites *sites, const struct event *event)
{
    struct recent_site *recent =
        &sites->recent[(uint32_t)((event->value + event->kind) * 0x9e3779b1u) >>
                       (32 - RECENT_SITE_BITS)];

    if (__builtin_expect(recent->value == event->value && recent->image == event->image &&
                             recent->kind_plus_one == event->kind + 1,
                         1))
        return recent->site;
    return call_site_find(sites, event, recent);
}

/* tail_calls.c. Whether the caller's code jumps to the callee, and nowhere calls it. */
bool is_tail_call(struct call_sites *sites, uint32_t caller, uint32_t callee);

#endif
