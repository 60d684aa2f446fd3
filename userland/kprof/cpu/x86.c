/* amd64 and i386. The hints are the words at the stack pointer. */
#include "../elf/frame_rules.h"
#include "cpu.h"

static const struct frame_convention amd64_frames = {.sp = 7, .fp = 6, .pushed_bytes = 8};
static const struct frame_convention i386_frames = {.sp = 4, .fp = 5, .pushed_bytes = 4};

/* After `mov %ebp, %esp` the rule is as in a prologue, but the frame is still linked in. */
static bool is_about_to_unlink(const struct elf_image *elf, struct frame_convention frames,
                               struct frame_rule rule)
{
    return rule.uses_sp && rule.has_saved_fp && rule.offset > frames.pushed_bytes &&
           frame_rule_at(elf, frames, rule.start - 1).uses_fp;
}

/* Steps up through functions that have no frame: a hook, say, and the function that called it. */
static unsigned choose_hints(const struct hinted_pc *at, const struct frame **chosen)
{
    struct frame_convention frames =
        at->profile->target.machine == EM_X86_64 ? amd64_frames : i386_frames;
    const struct frame *frame = at->pc;
    unsigned count = 0;
    uint64_t words = 0;

    for (;;) {
        struct frame_rule rule = frame_rule_at(elf_of(at, frame), frames, frame->address);
        uint64_t step = rule.offset / at->profile->target.word_bytes;

        /* Only padding lies above the return address, or above GCC's copy of it. */
        for (; rule.is_realigning && words < KPROF_FRAME_HINTS; words++)
            if (at->hints[words]) {
                chosen[count] = at->hints[words];
                return count + 1;
            }
        if (!rule.uses_sp || is_about_to_unlink(elf_of(at, frame), frames, rule) || step == 0 ||
            step > KPROF_FRAME_HINTS - words || !at->hints[words + step - 1])
            return count;
        words += step;
        chosen[count++] = frame = at->hints[words - 1];
    }
}

static const char *const amd64_targets[] = {"x86_64-linux-gnu", "x86_64-elf", NULL};

const struct cpu_type amd64_cpu = {
    .machine = EM_X86_64,
    .name = "amd64",
    .decoder = &(const struct decoder){CS_ARCH_X86, CS_MODE_64, .syntax = CS_OPT_SYNTAX_ATT},
    .objdump = {amd64_targets, .package = "binutils-x86-64-linux-gnu"},
    .alignment = 1,
    .effect_at = x86_effect_at,
    .choose_hints = choose_hints,
};

static const char *const i386_targets[] = {"i686-linux-gnu",   "i686-elf",   "i386-elf",
                                           "x86_64-linux-gnu", "x86_64-elf", NULL};

const struct cpu_type i386_cpu = {
    .machine = EM_386,
    .name = "i386",
    .decoder = &(const struct decoder){CS_ARCH_X86, CS_MODE_32, .syntax = CS_OPT_SYNTAX_ATT},
    .objdump = {i386_targets, .package = "binutils-i686-linux-gnu"},
    .alignment = 1,
    .effect_at = x86_effect_at,
    .choose_hints = choose_hints,
};
