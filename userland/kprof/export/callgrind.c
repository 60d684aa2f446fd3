/* The callgrind format, for callgrind_annotate and KCachegrind. */
#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "../base/map.h"
#include "../base/text.h"
#include "format.h"

#define UNKNOWN "???"

/* The own amount of one instruction if callee is NO_FUNCTION, or else all calls to one callee. */
struct cost {
    uint32_t function, callee;
    const struct location *location; /* may be null for calls */
    uint64_t calls;
    size_t first_amount;      /* of one for each event */
    uint64_t location_amount; /* of calls: those made from `location` */
};

struct routine {
    const struct location *home; /* names its file */
    const struct stack *last_stack;
    bool called, named;
};

/* The format gives each name once, with a number that stands for it afterwards. */
struct names {
    struct map numbers;
    uint32_t count;
};

/* The format's word for a column: a measure's amounts, or the count of its bills. */
struct event {
    const struct weights *weights;
    bool is_count;
};

struct writer {
    FILE *file;
    const struct analysis *analysis;
    VECTOR(struct event) events;
    struct routine *routines;
    VECTOR(struct cost) costs;
    VECTOR(uint64_t) amounts;
    uint64_t *outermost; /* for each function and event: of the stacks that begin in it */
    struct map cost_indexes, namesakes;
    struct names objects, files;
};

static struct cost *cost_at(struct writer *writer, uint32_t function, uint32_t callee,
                            const struct location *location)
{
    uint32_t *index = map_at(&writer->cost_indexes, location ? (uintptr_t)location : function,
                             location ? NO_FUNCTION : callee);

    if (*index == MAP_ABSENT) {
        *index = (uint32_t)writer->costs.count;
        PUSH(writer->costs,
             (struct cost){function, callee, location, .first_amount = writer->amounts.count});
        EACH (event, writer->events)
            PUSH(writer->amounts, 0);
    }
    return &writer->costs.items[*index];
}

static void add_amount(struct writer *writer, const struct cost *cost, size_t event,
                       uint64_t amount)
{
    uint64_t *sum = &writer->amounts.items[cost->first_amount + event];

    *sum = add_counts(*sum, amount);
}

static struct cost *calls_between(struct writer *writer, uint32_t caller, uint32_t callee)
{
    writer->routines[callee].called = true;
    return cost_at(writer, caller, callee, NULL);
}

static bool is_header(const char *file)
{
    const char *extension = strrchr(file, '.');

    return extension && extension[1] == 'h';
}

/* Code from a header was most likely inlined into a function that lives elsewhere. */
static bool is_better_home(const struct location *location, const struct location *home)
{
    if (is_header(location->file) != is_header(home->file))
        return is_header(home->file);
    return location->address < home->address;
}

static void find_homes(struct writer *writer)
{
    EACH (location, writer->analysis->locations) {
        struct routine *routine = &writer->routines[location->function];

        if (location->file && (!routine->home || is_better_home(location, routine->home)))
            routine->home = location;
    }
}

static void add_edges(struct writer *writer)
{
    EACH (edge, writer->analysis->edges) {
        struct cost *cost = calls_between(writer, edge->caller, edge->callee);

        cost->calls = edge->calls;
        if (!writer->analysis->shown->has_stacks && edge->caller != edge->callee)
            add_amount(writer, cost, 0, whole_amount(edge->amount));
    }
}

/* Call counts are known by pair of functions, so a pair's cost goes to its busiest call site. */
static void add_call(struct writer *writer, struct map *sites, const struct location *site,
                     uint32_t callee, size_t event, uint64_t amount)
{
    struct cost *cost = calls_between(writer, site->function, callee);
    uint32_t *rough = map_at(sites, (uintptr_t)site, callee);
    uint64_t sum = add_counts(*rough == MAP_ABSENT ? 0 : *rough, amount);

    *rough = sum < MAP_ABSENT ? (uint32_t)sum : MAP_ABSENT - 1;
    add_amount(writer, cost, event, amount);
    if (event == 0 ? sum > cost->location_amount : !cost->location) {
        cost->location = site;
        cost->location_amount = sum;
    }
}

/*
 * Readers take a function's inclusive cost to be the sum of the calls to it. So that recursion
 * counts once, a stack pays only for the outermost call to each function.
 */
static void add_stacks(struct writer *writer, size_t event)
{
    const struct analysis *analysis = writer->analysis;
    struct map sites = {0};

    EACH (stack, writer->events.items[event].weights->stacks) {
        uint64_t amount = writer->events.items[event].is_count ? stack->bills.count : stack->amount;
        const struct location *outer = stack_step(analysis, stack, 0);
        uint64_t *outermost = &writer->outermost[outer->function * writer->events.count + event];

        *outermost = add_counts(*outermost, amount);
        writer->routines[outer->function].last_stack = stack;
        for (uint32_t step = 1; step < stack->depth; step++) {
            const struct location *location = stack_step(analysis, stack, step);
            struct routine *routine = &writer->routines[location->function];

            if (routine->last_stack != stack)
                add_call(writer, &sites, outer, location->function, event, amount);
            routine->last_stack = stack;
            outer = location;
        }
        add_amount(writer, cost_at(writer, outer->function, NO_FUNCTION, outer), event, amount);
    }
    for (size_t function = 0; function < analysis->functions.count; function++)
        writer->routines[function].last_stack = NULL;
    map_free(&sites);
}

/*
 * For the same reason, a function with callers needs one more for the stacks that start in it.
 * Estimates have shared those out already.
 */
static void add_unknown_caller(struct writer *writer)
{
    uint32_t count = (uint32_t)writer->analysis->functions.count;
    size_t events = writer->events.count;

    for (uint32_t index = 0; index < count; index++)
        for (size_t event = !writer->analysis->shown->has_stacks; event < events; event++)
            if (writer->routines[index].called && writer->outermost[index * events + event])
                add_amount(writer, calls_between(writer, count, index), event,
                           writer->outermost[index * events + event]);
}

static const struct function *function_at(const struct writer *writer, uint32_t index)
{
    static char name[] = "[unknown caller]";
    static const struct function unknown_caller = {.label = name, .image = NO_IMAGE};

    return index < writer->analysis->functions.count ? &writer->analysis->functions.items[index]
                                                     : &unknown_caller;
}

static const char *file_of(const struct writer *writer, uint32_t function)
{
    return writer->routines[function].home ? writer->routines[function].home->file : UNKNOWN;
}

/* A blank name would read as a reference to an earlier one. */
static const char *or_unknown(const char *name)
{
    return name && name[strspn(name, " ")] ? name : UNKNOWN;
}

static uint32_t put_name(struct writer *writer, struct names *names, const char *key,
                         const char *name)
{
    uint32_t *number = map_at_text(&names->numbers, or_unknown(name), 0);

    if (*number == MAP_ABSENT) {
        *number = ++names->count;
        fprintf(writer->file, "%s=(%" PRIu32 ") ", key, *number);
        put_printable(writer->file, or_unknown(name), "");
        fputc('\n', writer->file);
    } else {
        fprintf(writer->file, "%s=(%" PRIu32 ")\n", key, *number);
    }
    return *number;
}

/* Readers merge functions that share a file and a name, so the later ones get a suffix. */
static void put_function(struct writer *writer, const char *key, uint32_t index, uint32_t file)
{
    fprintf(writer->file, "%s=(%" PRIu32 ")", key, index + 1);
    if (!writer->routines[index].named) {
        const char *name = or_unknown(function_at(writer, index)->label);
        uint32_t *namesakes = map_at_text(&writer->namesakes, name, file);

        *namesakes = *namesakes == MAP_ABSENT ? 1 : *namesakes + 1;
        fputc(' ', writer->file);
        put_printable(writer->file, name, "");
        if (*namesakes > 1)
            fprintf(writer->file, " #%" PRIu32, *namesakes);
        writer->routines[index].named = true;
    }
    fputc('\n', writer->file);
}

static void put_object(struct writer *writer, const char *key, uint32_t function)
{
    put_name(writer, &writer->objects, key,
             image_path(writer->analysis, function_at(writer, function)->image));
}

static void put_cost(struct writer *writer, uint64_t address, unsigned line,
                     const struct cost *cost)
{
    fprintf(writer->file, "0x%" PRIx64 " %u", address, line);
    for (size_t event = 0; event < writer->events.count; event++)
        fprintf(writer->file, " %" PRIu64, writer->amounts.items[cost->first_amount + event]);
    fputc('\n', writer->file);
}

static void put_calls(struct writer *writer, const struct cost *cost, uint32_t file)
{
    const struct location *site = cost->location, *entry = writer->routines[cost->callee].home;
    const char *caller_file = file_of(writer, cost->function);
    bool at_home = site && site->file && strcmp(site->file, caller_file) == 0;
    const struct location *anchor = at_home ? site : writer->routines[cost->function].home;

    /* callgrind_annotate shows only lines with their own cost, and warns if a file has none. */
    if (anchor)
        fprintf(writer->file, "0x%" PRIx64 " %u 0\n", anchor->address, anchor->line);
    put_object(writer, "cob", cost->callee);
    if (strcmp(file_of(writer, cost->callee), caller_file) != 0)
        file = put_name(writer, &writer->files, "cfi", file_of(writer, cost->callee));
    put_function(writer, "cfn", cost->callee, file);
    /* After "calls=0" callgrind_annotate would bill the amount to the caller itself. */
    fprintf(writer->file, "calls=%" PRIu64 " 0x%" PRIx64 " %u\n", cost->calls ? cost->calls : 1,
            function_at(writer, cost->callee)->address, entry ? entry->line : 0);
    put_cost(writer, site ? site->address : function_at(writer, cost->function)->address,
             at_home ? site->line : 0, cost);
}

/* A function's calls come first, while the current file is still its own. */
static int in_file_order(const void *left, const void *right)
{
    const struct cost *a = left, *b = right;

    if (a->function != b->function)
        return COMPARE(a->function, b->function);
    if (a->callee != b->callee)
        return COMPARE(a->callee, b->callee);
    return COMPARE(a->location->address, b->location->address);
}

static void put_costs(struct writer *writer)
{
    uint32_t function = NO_FUNCTION, file_number = 0;
    const char *file = UNKNOWN;

    SORT(writer->costs, in_file_order);
    EACH (cost, writer->costs) {
        const struct location *location = cost->location;
        const char *wanted;

        if (cost->function != function) {
            function = cost->function;
            file = file_of(writer, function);
            fputc('\n', writer->file);
            put_object(writer, "ob", function);
            file_number = put_name(writer, &writer->files, "fl", file);
            put_function(writer, "fn", function, file_number);
        }
        if (cost->callee != NO_FUNCTION) {
            put_calls(writer, cost, file_number);
            continue;
        }
        wanted = location->file ? location->file : file_of(writer, function);
        if (strcmp(wanted, file) != 0) {
            file = wanted;
            put_name(writer, &writer->files, "fi", file);
        }
        put_cost(writer, location->address, location->line, cost);
    }
}

static void put_totals(const struct writer *writer, const char *key)
{
    fprintf(writer->file, "\n%s:", key);
    EACH (event, writer->events)
        fprintf(writer->file, " %" PRIu64,
                event->is_count ? event->weights->bills.count : event->weights->total);
    fputc('\n', writer->file);
}

typedef VECTOR(char *) name_vector;

/* An event's name is one word of letters and digits, and no other event's. */
static bool is_fit_name(const char *name, const name_vector *earlier)
{
    for (const char *letter = name; *letter; letter++)
        if (!(letter == name ? isalpha : isalnum)((unsigned char)*letter))
            return false;
    EACH (other, *earlier)
        if (strcmp(*other, name) == 0)
            return false;
    return true;
}

static void put_events(const struct writer *writer)
{
    const struct analysis *analysis = writer->analysis;
    FILE *file = writer->file;
    name_vector names = {0};

    EACH (event, writer->events) {
        const struct weights *weights = event->weights;
        const struct measure *measure = weights->measure;
        bool goes_by_unit = weights == first_cpu_time(analysis);
        char *name = format_text("%s%s",
                                 !goes_by_unit         ? measure->name
                                 : measure->is_sampled ? "Samples"
                                                       : measure->unit,
                                 event->is_count ? "Count" : "");

        for (size_t number = names.count + 1; !is_fit_name(name, &names); number++) {
            free(name);
            name = format_text("Measure%zu", number);
        }
        PUSH(names, name);
        fprintf(file, "desc: Event %s: ", name);
        put_printable(file, measure->name, "");
        fputs(", in ", file);
        put_printable(file, event->is_count ? "bills" : measure->unit, "");
        fputs(weights->has_stacks || weights == analysis->shown ? "\n" : ", without callees\n",
              file);
    }
    fputs("positions: instr line\nevents:", file);
    EACH (name, names) {
        fprintf(file, " %s", *name);
        free(*name);
    }
    free(names.items);
}

static void put_header(const struct writer *writer)
{
    const struct analysis *analysis = writer->analysis;
    FILE *file = writer->file;

    fputs("# callgrind format\nversion: 1\ncreator: kprof\n", file);
    EACH (note, analysis->notes) {
        fputs("desc: Note: ", file);
        put_printable(file, *note, "");
        fputc('\n', file);
    }
    fprintf(file, "desc: Rate: %" PRIu32 " Hz\n", amount_per_second(analysis->shown->measure));
    fprintf(file, "desc: Inclusive costs: %s\n",
            analysis->shown->has_stacks ? "measured from stacks" : "estimated from call counts");
    put_events(writer);
    put_totals(writer, "summary");
}

static const char *write_callgrind(FILE *file, const struct analysis *analysis,
                                   struct export_options options)
{
    struct writer writer = {.file = file, .analysis = analysis};

    (void)options;
    EACH (weights, analysis->weights) {
        PUSH(writer.events, (struct event){weights, false});
        if (weights->measure->is_billed)
            PUSH(writer.events, (struct event){weights, true});
    }
    /* The extra one is the unknown caller. */
    writer.routines = allocate(analysis->functions.count + 1, sizeof *writer.routines);
    writer.outermost = allocate(analysis->functions.count * writer.events.count, sizeof(uint64_t));
    find_homes(&writer);
    add_edges(&writer);
    for (size_t event = 0; event < writer.events.count; event++)
        add_stacks(&writer, event);
    add_unknown_caller(&writer);
    put_header(&writer);
    put_costs(&writer);
    put_totals(&writer, "totals");

    free(writer.events.items);
    free(writer.routines);
    free(writer.costs.items);
    free(writer.amounts.items);
    free(writer.outermost);
    map_free(&writer.cost_indexes);
    map_free(&writer.namesakes);
    map_free(&writer.objects.numbers);
    map_free(&writer.files.numbers);
    return NULL;
}

const struct format callgrind_format = {
    .name = "callgrind",
    .summary = "every measure, for KCachegrind and callgrind_annotate",
    .wants = {.lines = true, .stacks = true, .all_measures = true},
    .write = write_callgrind,
};
