/* Names the events of a trace: the function of each hook, and one for each kind of trap. */
#ifndef CALL_SITES_H
#define CALL_SITES_H

#include "../../profile/dump/events.h"
#include "../cpu/cpu.h"
#include "../model/entrances.h"
#include "../model/resolver.h"

#define CALL_SITES_MAX 524288
#define RECENT_SITES 16384

/* An exit closes a call with the same key. Symbols share one with their cold parts. */
#define KEY_NONE 0     /* no exit closes it */
#define KEY_NAMELESS 1 /* all code without a symbol */
#define KEY_IMPLIED 2  /* a trap that its handler's entry implies, and its exit closes */
#define KEY_DOOMED 3   /* the same, but the handler never returns */
#define KEY_FIRST 4

/* These are added to an open call's key. Either keeps its exit off the fast path. */
#define KEY_WATCHED (1u << 31)  /* the first survey must learn whether it returns */
#define KEY_DEAD_END (1u << 30) /* it never returns, and may be left by a jump */
#define KEY_FLAGS (KEY_WATCHED | KEY_DEAD_END)

#define CHECKS_FOR_EVER UINT32_MAX

struct call_site {
    uint32_t function; /* NO_FUNCTION for a nameless exit, which adds no function to the report */
    uint32_t key;
};

/* What is known of a function's entries. While checks are left, they stay off the fast path. */
struct watch {
    struct entrance entrance;
    uint32_t trap; /* see trap_of_handler */
    uint32_t checks_left;
    bool is_known, piles_up;
};

struct recent_site {
    uint64_t value, tag; /* the event's; the tag is 0 while this is empty */
    struct call_site site;
};

struct call_sites {
    struct resolver *resolver;
    struct entrances *entrances;
    VECTOR(struct watch) watches; /* by function */
    struct map indexes, keys, symbols, tail_calls;
    VECTOR(struct call_site) known;
    VECTOR(char *) texts; /* that the maps refer to */
    uint32_t toplevel, no_thread;
    const struct cpu_type *cpu;
    bool is_closed;   /* no more may be added */
    bool has_refused; /* one was not added, so the replay must stop */
    struct recent_site recent[RECENT_SITES];
};

void call_sites_init(struct call_sites *sites, struct resolver *resolver);
void call_sites_free(struct call_sites *sites);

static inline uint64_t tag_of(const struct event *event)
{
    return ~(event->image | (uint64_t)event->kind << 32);
}

/* Hooks lie at least 4 bytes apart. Those near each other are used together, and stay together. */
static inline size_t recent_slot(const struct event *event)
{
    return (event->value / 2 + event->kind) % RECENT_SITES;
}

/* Null unless call_site_of has lately seen such an event. */
static inline const struct call_site *recent_site(const struct call_sites *sites,
                                                  const struct event *event)
{
    const struct recent_site *recent = &sites->recent[recent_slot(event)];

    return recent->value == event->value && recent->tag == tag_of(event) ? &recent->site : NULL;
}

/* Null if no entry of it has been named, or the kernel's code tells nothing. */
static inline struct watch *watch_of(const struct call_sites *sites, uint32_t function)
{
    return function < sites->watches.count && sites->watches.items[function].is_known
               ? &sites->watches.items[function]
               : NULL;
}

/* For the events from EVENT_ENTER to EVENT_LEAVE. The last is a trap of unknown kind. */
struct call_site call_site_of(struct call_sites *sites, const struct event *event);

/* The function that stands for the trap which a handler's entry implies. */
uint32_t trap_of_handler(struct call_sites *sites, struct watch *watch);

/* tail_calls.c. Whether the caller's code jumps to the callee, and nowhere calls it. */
bool is_tail_call(struct call_sites *sites, uint32_t caller, uint32_t callee);

#endif
