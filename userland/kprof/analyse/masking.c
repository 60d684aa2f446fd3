/* A timer that the kernel masks bills the masked code to the instructions that unmask it. */
#include "../cpu/cpu.h"
#include "../cpu/disassemble.h"
#include "analyse.h"

/* An interrupt may wait a few instructions more, but one that follows a halt is merely idle. */
static uint64_t ticks_after_unmasking(const struct analysis *analysis,
                                      const struct function *function, uint32_t measure)
{
    const struct cpu_type *cpu = cpu_type_of(&analysis->elves[function->image]->target);
    instruction_list code =
        disassemble(analysis->elves[function->image], function->address, function->bytes);
    uint64_t ticks = 0;

    for (size_t index = 0; index + 1 < code.count; index++) {
        const struct instruction *next = &code.items[index + 1];
        const struct instruction *last =
            &code.items[index + 3 < code.count ? index + 3 : code.count - 1];

        if (!is_one_of(&code.items[index], cpu->unmasks) || is_one_of(next, cpu->halts))
            continue;
        EACH (sample, analysis->profile->samples)
            if (sample->measure == measure && sample->image == function->image &&
                sample->address + 1 >= next->address && sample->address <= last->address &&
                sample_counter(analysis->profile, sample) == KPROF_COUNTERS)
                ticks += sample->amount;
    }
    instructions_free(&code);
    return ticks;
}

/* Returns the sum. */
static uint64_t add_kernel_ticks(const struct analysis *analysis, const stack_list *stacks,
                                 uint64_t *by_function)
{
    uint64_t sum = 0;

    EACH (stack, *stacks) {
        uint32_t function = innermost_step(analysis, stack)->function;

        if (analysis->functions.items[function].realm == REALM_KERNEL) {
            by_function[function] += stack->amount;
            sum += stack->amount;
        }
    }
    return sum;
}

void suspect_masking(struct analysis *analysis, const struct weights *weights)
{
    uint32_t measure = (uint32_t)(weights->measure - analysis->profile->measures.items);
    uint64_t *ticks = allocate(analysis->functions.count, sizeof *ticks), suspect = 0;
    uint64_t kernel = add_kernel_ticks(analysis, &weights->stacks, ticks) +
                      add_kernel_ticks(analysis, &weights->left_out, ticks);

    EACH (function, analysis->functions)
        if (ticks[function - analysis->functions.items] > kernel / 20 && function->bytes &&
            analysis->elves[function->image])
            suspect += ticks_after_unmasking(analysis, function, measure);
    if (kernel >= SAMPLES_FOR_A_VERDICT && suspect > kernel / 3)
        NOTE(analysis,
             "%.0f%% of kernel samples come just after interrupts are re-enabled, and stand for "
             "the masked code before them; sample from an NMI, or mask in software.",
             100.0 * (double)suspect / (double)kernel);
    free(ticks);
}
