/* What a profile holds. */
#include <inttypes.h>

#include "../base/text.h"
#include "../cpu/cpu.h"
#include "../trace/account.h"
#include "report.h"
#include "trace_report.h"

static void print_image(FILE *file, const struct image *image, const struct elf_image *elf)
{
    fputs("image     ", file);
    put_printable(file, image->name, "");
    fprintf(file, "%s%s: 0x%" PRIx64 "-0x%" PRIx64, image->is_user ? " (user)" : "",
            image->removed ? " (removed)" : "", image->start, image->start + image->bytes);
    if (image->load_bias)
        fprintf(file, ", moved by 0x%" PRIx64, image->load_bias);
    fputs(image->build_id_bytes ? ", build ID " : ", no build ID", file);
    for (unsigned byte = 0; byte < image->build_id_bytes; byte++)
        fprintf(file, "%02x", image->build_id[byte]);
    fputs(", ", file);
    put_printable(file, elf ? elf->path : "no ELF file", "");
    fputc('\n', file);
}

static void print_process(FILE *file, const struct process *process)
{
    if (process->flags & KPROF_PROCESS_IS_THREAD) {
        if (process->id) {
            fprintf(file, "thread    %" PRIu64 "%s", process->id, process->name[0] ? " " : "");
            put_printable(file, process->name, "");
            fputc('\n', file);
        }
        return;
    }
    fprintf(file, "process   %" PRIu64 " ", process->id);
    put_printable(file, process->name, "");
    fprintf(file, ": child of %" PRIu64 ", began with %s%s\n", process->parent_id,
            process->flags & KPROF_PROCESS_EXECED ? "exec" : "fork",
            process->flags & KPROF_PROCESS_EXITED     ? ", exited"
            : process->flags & KPROF_PROCESS_REPLACED ? ", ended with exec"
                                                      : "");
}

static void print_measure(FILE *file, const struct weights *weights, bool is_shown)
{
    const struct measure *measure = weights->measure;
    char *line = format_text(
        "%s: %" PRIu64 " %s, %s%s%s%s%s", measure->name, weights->total, measure->unit,
        measure->is_sampled ? "sampled" : "exact", weights->has_stacks ? ", with stacks" : "",
        measure->key[0] ? ", by " : "", measure->key, is_shown ? " (shown)" : "");

    fputs("measure   ", file);
    put_printable(file, line, "");
    if (measure->is_billed)
        fprintf(file, "; %" PRIu64 " %s", weights->bills.count,
                measure->is_sampled ? "samples" : "bills");
    fputc('\n', file);
    free(line);
}

static void print_time(FILE *file, const struct analysis *analysis, const struct weights *time)
{
    const struct profile *profile = analysis->profile;
    char *total = describe_total(time, false);
    uint64_t stacked = 0;

    EACH (stack, time->stacks)
        if (stack->origin < profile->samples.count && profile->samples.items[stack->origin].frame)
            stacked = add_counts(stacked, stack->amount);
    if (time->measure->is_sampled)
        fprintf(file, "samples   %" PRIu64 ", %" PRIu64 " with stacks, in %zu frames\n",
                time->total, stacked, profile->frames.count);
    else
        fprintf(file, "time      %s\n", total);
    free(total);
}

void print_info(FILE *file, const struct analysis *analysis)
{
    const struct profile *profile = analysis->profile;
    const struct weights *time = first_cpu_time(analysis);

    print_notes(file, analysis, "! ");
    fprintf(file, "target    %s, %u-bit, %s-endian\n", cpu_type_of(&profile->target)->name,
            8 * profile->target.word_bytes, profile->target.big_endian ? "big" : "little");
    fprintf(file, "cpus      %" PRIu32 "\n", profile->cpus);
    if (time && time->measure->is_sampled)
        fprintf(file, "rate      %" PRIu32 " Hz\n", time->measure->sample_hz);
    fprintf(file, "state     %s\n",
            profile->mode                           ? "running"
            : profile->run.flags & KPROF_RUN_FROZEN ? "frozen"
                                                    : "stopped");
    if (profile->run.nanoseconds)
        fprintf(file, "sampled   for %.6f seconds\n",
                (double)profile->run.nanoseconds / NANOSECOND_HZ);
    if (time)
        print_time(file, analysis, time);
    fprintf(file, "calls     %" PRIu64 ", in %zu arcs\n", count_calls(analysis),
            is_from_trace(analysis->shown->measure) ? analysis->edges.count : profile->arcs.count);
    EACH (weights, analysis->weights)
        print_measure(file, weights, weights == analysis->shown && analysis->weights.count > 1);
    if (analysis->account) {
        fputs("trace     ", file);
        put_trace_summary(file, analysis);
    }
    EACH (recording, profile->recordings)
        fprintf(file, "clock     %" PRIu64 " Hz\n", recording->cycle_hz);
    if (profile->gcdas.count)
        fprintf(file, "coverage  %zu files, from %" PRIu32 " runs\n", profile->gcdas.count,
                profile->gcdas.items[profile->gcdas.count - 1].run + 1);
    if (profile->blocks.count)
        fprintf(file, "blocks    %zu\n", profile->blocks.count);
    for (size_t index = 0; index < profile->images.count; index++)
        print_image(file, &profile->images.items[index], analysis->elves[index]);
    EACH (process, profile->processes)
        print_process(file, process);
    if (!analysis->account)
        return;
    EACH (thread, analysis->account->timeline->threads) {
        fputs("thread    ", file);
        put_printable(file, (*thread)->label, "");
        fputc('\n', file);
    }
}
