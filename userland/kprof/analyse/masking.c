/*
 * A timer that the kernel masks bills the masked code to the instructions just after it unmasks.
 * Those are its "window". Samples there have other causes too: a loop, a halt, or a clock that is
 * not masked at all. Each of those is ruled out before the note is given.
 */
#include "../cpu/idling.h"
#include "../model/resolver.h"
#include "analyse.h"

#define WINDOW 3        /* instructions: an interrupt may wait for a few. Barriers do not count. */
#define BIN_BYTES_MAX 4 /* a wider bin does not tell the instruction */
#define PILE_FRACTION                                                                       \
    500             /* only functions with such a part of the samples at one place are read \
                     */
#define CONTRAST 10 /* of a window's samples with those of the instruction that unmasks */
#define STEPS_MAX 16

struct inquiry {
    const struct analysis *analysis;
    uint64_t *ticks; /* these two by location */
    bool *is_counted;
    unsigned bin_bytes;

    /* Of the image and the function at hand. */
    uint32_t image;
    struct program program;
    struct idling idling;
    const struct symbol *function;
    const instruction_list *code;
    VECTOR(uint32_t) window; /* locations */

    uint64_t masked, masked_or_idle;
};

/* The innermost at an address, or MAP_ABSENT. */
static uint32_t location_at(const struct inquiry *inquiry, uint64_t address)
{
    const struct resolver *resolver = inquiry->analysis->resolver;
    uint32_t first = map_get(&resolver->places, address, inquiry->image);

    return first == MAP_ABSENT ? first : first + resolver->run_lengths.items[first] - 1;
}

static bool writes_mask(const struct instruction *instruction)
{
    return instruction->effect.role == ROLE_MASK || instruction->effect.role == ROLE_UNMASK;
}

static bool may_write_mask(struct inquiry *inquiry, const struct instruction *instruction)
{
    const struct symbol *callee = destination_of(&inquiry->program, inquiry->function, instruction);

    return writes_mask(instruction) || (instruction->effect.role == ROLE_CALL && callee &&
                                        past_after(&inquiry->idling, callee) & PAST_WORK);
}

/* Whether it can run again and again while the mask stays as it is. */
static bool is_in_open_loop(struct inquiry *inquiry, const struct instruction *start)
{
    const instruction_list *code = inquiry->code;
    bool *is_reached = allocate(code->count, sizeof *is_reached), is_in_loop;
    VECTOR(const struct instruction *) pending = {0};

    for (PUSH(pending, start); pending.count;) {
        const struct instruction *instruction = pending.items[--pending.count], *next[2];

        if (may_write_mask(inquiry, instruction))
            continue;
        for (unsigned count = successors_of(code, instruction, next); count--;) {
            if (!is_reached[next[count] - code->items])
                PUSH(pending, next[count]);
            is_reached[next[count] - code->items] = true;
        }
    }
    is_in_loop = is_reached[start - code->items];
    free(is_reached);
    free(pending.items);
    return is_in_loop;
}

static void add_to_window(struct inquiry *inquiry, const struct instruction *instruction)
{
    for (unsigned back = 0; back < inquiry->bin_bytes; back++) {
        uint32_t location = location_at(inquiry, instruction->address - back);

        if (location != MAP_ABSENT && inquiry->ticks[location] && !inquiry->is_counted[location] &&
            !is_in_open_loop(inquiry, instruction)) {
            inquiry->is_counted[location] = true;
            PUSH(inquiry->window, location);
        }
    }
}

/*
 * Walks the `left` instructions after one, and with `inquiry` adds them to its window. Returns how
 * many are left over at a return, for the caller's code.
 */
static unsigned walk_window(struct inquiry *inquiry, const instruction_list *code,
                            const struct instruction *from, unsigned left, unsigned steps)
{
    const struct instruction *next[2];
    unsigned left_over = 0;

    for (unsigned count = left && steps ? successors_of(code, from, next) : 0; count--;) {
        enum role role = next[count]->effect.role;
        unsigned rest = left - (role != ROLE_BARRIER), beyond = role == ROLE_RETURN ? rest : 0;

        if (role == ROLE_HALT)
            continue;
        if (inquiry)
            add_to_window(inquiry, next[count]);
        if (!beyond && role != ROLE_CALL && !writes_mask(next[count]))
            beyond = walk_window(inquiry, code, next[count], rest, steps - 1);
        left_over = beyond > left_over ? beyond : left_over;
    }
    return left_over;
}

static uint64_t ticks_of(const struct inquiry *inquiry, const struct instruction *instruction)
{
    uint32_t location = location_at(inquiry, instruction->address);

    return location == MAP_ABSENT || instruction->bytes < inquiry->bin_bytes
               ? 0
               : inquiry->ticks[location];
}

/* A masked clock cannot sample the instruction that unmasks, nor the call that leads to it. */
static uint64_t ticks_in_window(struct inquiry *inquiry, const struct instruction *site,
                                unsigned length)
{
    uint64_t ticks = 0;

    inquiry->window.count = 0;
    walk_window(inquiry, inquiry->code, site, length, STEPS_MAX);
    EACH (location, inquiry->window)
        ticks += inquiry->ticks[*location];
    if (ticks / CONTRAST >= ticks_of(inquiry, site))
        return ticks;
    EACH (location, inquiry->window)
        inquiry->is_counted[*location] = false;
    return 0;
}

/* How much of a window lies beyond a function's return. Its idle paths do not count. */
static unsigned window_left_by(struct inquiry *inquiry, const struct symbol *callee, unsigned *past)
{
    const instruction_list *code = listing_of(&inquiry->program, callee);
    unsigned longest = 0;

    EACH (instruction, *code) {
        unsigned left = instruction->effect.role == ROLE_UNMASK
                            ? walk_window(NULL, code, instruction, WINDOW, STEPS_MAX)
                            : 0;

        *past |= left ? past_before(&inquiry->idling, callee, instruction) : 0;
        longest = left > longest ? left : longest;
    }
    return longest;
}

static void weigh_site(struct inquiry *inquiry, const struct instruction *site, bool asks_callers)
{
    const struct symbol *callee = destination_of(&inquiry->program, inquiry->function, site);
    unsigned past = callee ? 0 : PAST_ENTRY, length = 0;
    uint64_t ticks;

    if (site->effect.role == ROLE_UNMASK)
        length = WINDOW;
    else if (site->effect.role == ROLE_CALL && callee)
        length = window_left_by(inquiry, callee, &past);
    ticks = length ? ticks_in_window(inquiry, site, length) : 0;
    if (ticks && past & PAST_ENTRY)
        past =
            (past & ~(unsigned)PAST_ENTRY) | past_before(&inquiry->idling, inquiry->function, site);
    if (!ticks || past & PAST_HALT)
        return;
    if (past & PAST_ENTRY && asks_callers)
        past = past_of_callers(&inquiry->idling, inquiry->function);
    if (!(past & PAST_HALT))
        inquiry->masked += ticks;
    else if (past & PAST_WORK)
        inquiry->masked_or_idle += ticks;
}

static void weigh_image(struct inquiry *inquiry, uint64_t pile, bool asks_callers)
{
    const struct analysis *analysis = inquiry->analysis;
    const struct elf_image *elf = analysis->elves[inquiry->image];
    struct map seen = {0};

    inquiry->program = (struct program){.elf = elf};
    inquiry->idling = (struct idling){.program = &inquiry->program};
    EACH (location, analysis->locations) {
        if (inquiry->ticks[location - analysis->locations.items] <= pile ||
            location->image != inquiry->image)
            continue;
        inquiry->function = elf_symbol_at(elf, location->address);
        if (!inquiry->function || map_get(&seen, inquiry->function->address, 0) != MAP_ABSENT)
            continue;
        *map_at(&seen, inquiry->function->address, 0) = true;
        inquiry->code = listing_of(&inquiry->program, inquiry->function);
        EACH (instruction, *inquiry->code)
            weigh_site(inquiry, instruction, asks_callers);
    }
    map_free(&seen);
    idling_free(&inquiry->idling);
    program_free(&inquiry->program);
}

/* Returns the samples in windows. */
static uint64_t weigh_windows(struct inquiry *inquiry, uint64_t kernel, bool asks_callers)
{
    const struct analysis *analysis = inquiry->analysis;

    inquiry->masked = inquiry->masked_or_idle = 0;
    inquiry->is_counted = allocate(analysis->locations.count, sizeof *inquiry->is_counted);
    for (inquiry->image = 0; inquiry->image < analysis->profile->images.count; inquiry->image++)
        if (analysis->elves[inquiry->image])
            weigh_image(inquiry, kernel / PILE_FRACTION, asks_callers);
    free(inquiry->is_counted);
    return inquiry->masked + inquiry->masked_or_idle;
}

/* Returns the sum. */
static uint64_t add_kernel_ticks(struct inquiry *inquiry, const stack_list *stacks)
{
    const struct analysis *analysis = inquiry->analysis;
    uint64_t sum = 0;

    EACH (stack, *stacks) {
        const struct location *place = innermost_step(analysis, stack);
        const struct sample *sample;

        if (analysis->functions.items[place->function].realm != REALM_KERNEL)
            continue;
        sum += stack->amount;
        sample = &analysis->profile->samples.items[stack->origin];
        if (sample->coarse_bytes > BIN_BYTES_MAX ||
            sample_counter(analysis->profile, sample) != KPROF_COUNTERS)
            continue;
        inquiry->ticks[place - analysis->locations.items] += stack->amount;
        if (sample->coarse_bytes > inquiry->bin_bytes)
            inquiry->bin_bytes = sample->coarse_bytes;
    }
    return sum;
}

void suspect_masking(struct analysis *analysis, const struct weights *weights)
{
    struct inquiry inquiry = {analysis, allocate(analysis->locations.count, sizeof *inquiry.ticks),
                              .bin_bytes = 1};
    uint64_t kernel = add_kernel_ticks(&inquiry, &weights->stacks) +
                      add_kernel_ticks(&inquiry, &weights->left_out);
    /* Finding callers takes a scan of all code, so it waits until a note is likely. */
    bool is_suspect = kernel >= SAMPLES_FOR_A_VERDICT &&
                      weigh_windows(&inquiry, kernel, false) > kernel / 3 &&
                      weigh_windows(&inquiry, kernel, true) > kernel / 3;

    if (is_suspect && inquiry.masked > kernel / 3)
        NOTE(analysis,
             "%.0f%% of kernel samples come just after interrupts are re-enabled, and stand for "
             "the masked code before them; sample from an NMI, or mask in software.",
             100.0 * (double)inquiry.masked / (double)kernel);
    else if (is_suspect)
        NOTE(analysis,
             "%.0f%% of kernel samples come just after interrupts are re-enabled, by code that "
             "also ends a halt, so they stand for idle time or for masked code; to tell which, "
             "sample from an NMI.",
             100.0 * (double)(inquiry.masked + inquiry.masked_or_idle) / (double)kernel);
    free(inquiry.window.items);
    free(inquiry.ticks);
}
