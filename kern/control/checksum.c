/*
 * Sums the kernel's code, before any of it is patched. A port may give a range that is not all
 * mapped, so this reads only between addresses that are known to be code, and the rest of their
 * pages.
 */
#include "control.h"

#if KPROF_WITH_CHECKSUM

#define CHECKSUM_PAGE 1024u /* the smallest that any MMU has */
#define CHECKSUM_SPAN_MAX (2u << 20)

/* Offsets in the text. */
struct code_span {
    kprof_u32 first, last;
};

/* Code that is far from the rest may lie beyond a hole, as code in RAM does from that in flash. */
static void widen_span(struct code_span *span, const struct kprof_image_slot *kernel,
                       uintfptr_t code)
{
    uintfptr_t offset = code - (uintfptr_t)kernel->text_start;

    if (!code || offset >= kernel->text_bytes)
        return;
    if (offset < span->first && span->last - offset < CHECKSUM_SPAN_MAX)
        span->first = (kprof_u32)offset;
    if (offset > span->last && offset - span->first < CHECKSUM_SPAN_MAX)
        span->last = (kprof_u32)offset;
}

void kprof_sum_code(struct kprof_arena *arena, const struct kprof_config *config, uintfptr_t caller)
{
    struct kprof_image_slot *kernel = kprof_image_at(arena, 0);
    uintfptr_t own = KPROF_CODE_ADDRESS(kprof_sum_code) - config->text_start;
    struct code_span span = {(kprof_u32)own, (kprof_u32)own};
    kprof_u32 words[3], before, after;

    if (config->build_id_bytes || own >= kernel->text_bytes)
        return;
    widen_span(&span, kernel, caller - 1);
    widen_span(&span, kernel, config->btrap);
    widen_span(&span, kernel, config->bintr);
    widen_span(&span, kernel, KPROF_CODE_ADDRESS(config->read_cycles));
    widen_span(&span, kernel, KPROF_CODE_ADDRESS(config->set_clock));
    widen_span(&span, kernel, KPROF_CODE_ADDRESS(config->current_cpu));

    before = (kprof_u32)(config->text_start + span.first) % CHECKSUM_PAGE;
    after = CHECKSUM_PAGE - (kprof_u32)(config->text_start + span.last) % CHECKSUM_PAGE;
    /* Address 0 may be guarded against null pointers. */
    if (config->text_start + span.first < CHECKSUM_PAGE)
        before = 0;
    words[0] = span.first - (before < span.first ? before : span.first);
    words[1] = (after < kernel->text_bytes - span.last ? span.last + after : kernel->text_bytes) -
               words[0];
    words[2] = KPROF_CHECKSUM_START;
    for (kprof_u32 index = 0; index < words[1]; index++)
        words[2] = KPROF_CHECKSUM_STEP(
            words[2], *(const volatile kprof_u8 *)(config->text_start + words[0] + index));
    for (unsigned byte = 0; byte < KPROF_CHECKSUM_BYTES; byte++)
        kernel->build_id[byte] = (kprof_u8)(words[byte / 4] >> byte % 4 * 8);
}

#endif
