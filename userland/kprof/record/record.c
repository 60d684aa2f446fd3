#include "record.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../base/text.h"
#include "../input/combine.h"
#include "emulator.h"
#include "guest.h"
#include "harvest.h"

static struct tables *make_tables(int *descriptor)
{
    void *tables = MAP_FAILED;

    *descriptor = memfd_create("kprof", MFD_CLOEXEC);
    if (*descriptor >= 0 && ftruncate(*descriptor, sizeof(struct tables)) == 0)
        tables =
            mmap(NULL, sizeof(struct tables), PROT_READ | PROT_WRITE, MAP_SHARED, *descriptor, 0);
    if (tables != MAP_FAILED)
        return tables;
    warn("cannot reserve %zu MiB of address space for the counts: %s", sizeof(struct tables) >> 20,
         strerror(errno));
    return NULL;
}

static bool prepare_tables(const struct record_options *options, struct inputs *inputs,
                           struct tables *tables, struct profile *profile)
{
    struct elf_image **elves = inputs->elves.items;
    size_t count = inputs->named_elves;

    tables->own_bytes = sizeof *tables;
    tables->is_flat = options->is_flat;
    tables->state = options->from ? STATE_WAITING : STATE_COUNTING;
    for (size_t index = 0; index < count; index++)
        if (!add_guest_image(tables, profile, elves[index]))
            return false;
    return (!options->from || add_trigger(tables, elves, count, options->from, false)) &&
           (!options->until || add_trigger(tables, elves, count, options->until, true));
}

static bool ran_any_image(const struct tables *tables)
{
    for (uint32_t block = 1; block <= tables->block_count; block++)
        if (tables->blocks[block].image != NO_GUEST_IMAGE)
            return true;
    return false;
}

/* Returns false, after saying why, if there is nothing to write. */
static bool judge_run(const struct record_options *options, const struct tables *tables,
                      const struct elf_image *kernel, int status)
{
    if (!tables->cpus)
        warn(
            "%s ended without loading the plugin. If it did not say why, or does not know -plugin, "
            "it was built without plugins; Debian's has them",
            options->qemu[0]);
    else if (tables->confuses_cpus)
        warn("from version 10, QEMU does not tell a plugin which CPU runs when several share a "
             "thread; use one CPU, or leave out -icount and thread=single");
    else if (!tables->block_count && status)
        warn("%s failed before the guest ran", options->qemu[0]);
    else if (!tables->block_count)
        warn("QEMU showed the plugin no instruction: the guest never ran, or ran under KVM");
    else if (!ran_any_image(tables))
        warn("none of the code of %s ran%s", kernel->path,
             tables->has_other_code ? ": other code is at its addresses; is it of another build?"
                                    : " at or beside the addresses that it was linked for");
    else if (tables->state == STATE_WAITING)
        warn("--from: %s never ran, so nothing was recorded", options->from);
    else if (tables->has_counts_in_qemu && tables->state == STATE_COUNTING)
        warn("QEMU was killed, and with --flat this version of it holds the counts itself");
    else
        return true;
    return false;
}

static void harvest(const struct record_options *options, const struct tables *tables,
                    struct elf_image *const *elves, struct profile *profile)
{
    profile->cpus = tables->cpus;
    profile->run.flags = KPROF_RUN_KNOWN | KPROF_RUN_CPUS_APART | KPROF_RUN_EMULATED |
                         (options->is_flat ? KPROF_RUN_FLAT : 0) |
                         (tables->has_other_code ? KPROF_RUN_OTHER_CODE : 0) |
                         (tables->has_many_stacks ? KPROF_RUN_MANY_STACKS : 0) |
                         (tables->state == STATE_FULL ? KPROF_RUN_FILLED_UP : 0);
    PUSH(profile->measures, sampled_time(0));
    PUSH(profile->measures,
         (struct measure){MEASURE_DECLARED, "instructions", .unit = "instructions"});
    harvest_stacks(tables, profile);
    harvest_blocks(tables, elves, profile);
    combine_equals(profile);
    if (options->until && tables->state == STATE_COUNTING)
        warn("--until: %s never ran%s, so the recording goes on to the end", options->until,
             options->from ? " after --from" : "");
}

bool record_profile(const struct record_options *options, struct inputs *inputs,
                    struct profile *profile)
{
    int descriptor = -1, status = 0;
    struct tables *tables = can_record(options->qemu) ? make_tables(&descriptor) : NULL;
    bool ok;

    join_debug_files(inputs);
    ok = tables && prepare_tables(options, inputs, tables, profile) &&
         run_qemu(options, tables, descriptor, &status) &&
         judge_run(options, tables, inputs->elves.items[0], status);
    if (ok && WIFSIGNALED(status))
        warn("QEMU was ended by a signal: %s", strsignal(WTERMSIG(status)));
    else if (ok && status && !options->is_quiet)
        warn("QEMU's exit status was %d", WEXITSTATUS(status));
    if (ok)
        harvest(options, tables, inputs->elves.items, profile);
    if (tables)
        munmap(tables, sizeof *tables);
    if (descriptor >= 0)
        close(descriptor);
    return ok;
}
