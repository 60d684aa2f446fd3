#include "ledger.h"

#include "../base/progress.h"
#include "../report/groups.h"

/* The key's number in the map, which counts its keys from 0. */
static uint32_t number_in(struct map *map, uint64_t key, uint32_t subkey)
{
    uint32_t *number = map_at(map, key, subkey);

    if (*number == MAP_ABSENT)
        *number = (uint32_t)map->count - 1;
    return *number;
}

static uint32_t site_in_frame(struct ledger *ledger, uint32_t frame, struct listed_place place)
{
    uint32_t site = number_in(&ledger->site_indexes, place.offset << 32 | place.listing, frame);

    if (site == ledger->sites.count)
        PUSH(ledger->sites, (struct site){frame, place});
    return site;
}

uint32_t site_of(struct ledger *ledger, uint32_t function, uint32_t image, uint64_t address)
{
    const struct elf_image *elf = image == NO_IMAGE ? NULL : ledger->analysis->elves[image];

    return site_in_frame(ledger, ledger->function_frames[function],
                         place_in_listings(ledger->listings, elf, address, 0));
}

uint32_t child_node(struct ledger *ledger, uint32_t parent, uint32_t site)
{
    uint32_t index = number_in(&ledger->children, parent, site);

    if (index == ledger->nodes.count)
        PUSH(ledger->nodes, (struct site_node){parent, site});
    return index + 1;
}

uint32_t node_of_task(struct ledger *ledger, const struct stack *stack)
{
    const char *name = task_name(ledger->analysis, stack);

    if (!name)
        return ROOT_NODE;
    return child_node(
        ledger, ROOT_NODE,
        site_in_frame(ledger, frame_of_process(ledger->frames, name), (struct listed_place){0}));
}

static char *owner_name(const struct ledger *ledger, const struct stack *stack, enum grouping by)
{
    const char *name = task_name(ledger->analysis, stack);

    return ledger->is_compared ? format_text("%s", name ? name : "[none]")
                               : group_name(ledger->analysis, stack, by);
}

uint32_t owner_of_stack(struct ledger *ledger, const struct stack *stack)
{
    uint32_t thread = number_in(&ledger->threads, stack->thread, stack->task);
    uint32_t place = number_in(&ledger->places, (uintptr_t)stack->key, stack->cpu);
    uint32_t owner = number_in(&ledger->owner_indexes, thread, place);

    if (owner == ledger->owners.count)
        PUSH(ledger->owners,
             (struct entry_owner){owner_name(ledger, stack, BY_PROCESS),
                                  owner_name(ledger, stack, BY_THREAD),
                                  group_name(ledger->analysis, stack, BY_CPU), stack->key});
    return owner;
}

void sum_entry(struct ledger *ledger, struct entry entry)
{
    uint32_t *index = map_at(&ledger->entry_indexes, (uint64_t)entry.node << 32 | entry.owner,
                             (uint32_t)entry.when);

    if (*index >= ledger->entries.count) {
        *index = (uint32_t)ledger->entries.count;
        PUSH(ledger->entries, entry);
    } else {
        struct entry *sum = &ledger->entries.items[*index];

        sum->amount = add_counts(sum->amount, entry.amount);
        add_bills(&sum->bills, entry.bills);
    }
}

static uint16_t slice_of(const struct ledger *ledger, const struct stack *stack)
{
    const struct profile *profile = ledger->analysis->profile;
    size_t samples = profile->samples.count;

    if (!profile->slicing.bounds.count || ledger->is_compared)
        return 0;
    return stack->origin < samples ? profile->samples.items[stack->origin].slice
                                   : profile->counters.items[stack->origin - samples].slice;
}

void enter_stacks(struct ledger *ledger)
{
    const struct analysis *analysis = ledger->analysis;
    uint32_t *sites = allocate(analysis->locations.count, sizeof *sites); /* each plus one */

    EACH (stack, analysis->shown->stacks) {
        uint32_t node;

        progress("making the page", (size_t)(stack - analysis->shown->stacks.items),
                 analysis->shown->stacks.count);
        if (!stack->amount && !stack->bills.count)
            continue;
        node = node_of_task(ledger, stack);
        for (uint32_t step = 0; step < stack->depth; step++) {
            const struct location *at = stack_step(analysis, stack, step);
            uint32_t *site = &sites[at - analysis->locations.items];

            if (!*site)
                *site = 1 + site_of(ledger, at->function, at->image, at->address);
            node = child_node(ledger, node, *site - 1);
        }
        sum_entry(ledger, (struct entry){node, owner_of_stack(ledger, stack),
                                         slice_of(ledger, stack), stack->amount, stack->bills});
    }
    progress_end();
    free(sites);
}

static void put_owners(struct json *json, const struct ledger *ledger)
{
    json_array(json, "owners");
    EACH (owner, ledger->owners) {
        json_object(json, NULL);
        json_string(json, "process", owner->process);
        json_string(json, "thread", owner->thread);
        json_string(json, "cpu", owner->cpu);
        json_string(json, "key", owner->key ? owner->key : "");
        json_end(json);
    }
    json_end(json);
}

/* Differences from the entry before are mostly small, and in a trace the time's is mostly 0. */
static void put_entries(struct json *json, struct bulk *bulk, const struct ledger *ledger,
                        bool has_spans)
{
    const struct entry *first = ledger->entries.items;

    PUT_COLUMN(bulk, json, "entryNode", entry, ledger->entries,
               folded((uint64_t)entry->node - (entry > first ? entry[-1].node : 0)));
    PUT_COLUMN(bulk, json, "entryOwner", entry, ledger->entries, entry->owner);
    PUT_COLUMN(bulk, json, "entryWhen", entry, ledger->entries,
               folded(entry->when -
                      (entry > first ? entry[-1].when + (has_spans ? entry[-1].amount : 0) : 0)));
    PUT_COLUMN(bulk, json, "entryAmount", entry, ledger->entries, entry->amount);
    PUT_COLUMN(bulk, json, "entryCount", entry, ledger->entries, entry->bills.count);
    PUT_COLUMN(bulk, json, "entryMax", entry, ledger->entries, entry->bills.max);
}

void put_ledger(struct json *json, struct bulk *bulk, const struct ledger *ledger, bool has_spans)
{
    put_owners(json, ledger);
    PUT_COLUMN(bulk, json, "siteFrame", site, ledger->sites, site->frame);
    PUT_COLUMN(bulk, json, "siteListing", site, ledger->sites, site->place.listing);
    PUT_COLUMN(bulk, json, "siteOffset", site, ledger->sites, site->place.offset);
    PUT_COLUMN(bulk, json, "nodeParent", node, ledger->nodes,
               (uint64_t)(node - ledger->nodes.items) - node->parent);
    PUT_COLUMN(bulk, json, "nodeSite", node, ledger->nodes, node->site);
    put_entries(json, bulk, ledger, has_spans);
}

void ledger_free(struct ledger *ledger)
{
    EACH (owner, ledger->owners) {
        free(owner->process);
        free(owner->thread);
        free(owner->cpu);
    }
    free(ledger->sites.items);
    free(ledger->nodes.items);
    free(ledger->owners.items);
    free(ledger->entries.items);
    map_free(&ledger->site_indexes);
    map_free(&ledger->children);
    map_free(&ledger->threads);
    map_free(&ledger->places);
    map_free(&ledger->owner_indexes);
    map_free(&ledger->entry_indexes);
}
