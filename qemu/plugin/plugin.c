/* The plugin that `kprof record` gives QEMU. Its one argument is tables=FILE; see tables.h. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "blocks.h"
#include "follow.h"
#include "tree.h"
#include "window.h"

#define TABLES_OPTION "tables="

/* The context of a trigger's callback is its instruction's index, with these added. */
#define OPENS (1u << 16)
#define CLOSES (1u << 17)

static struct map part_numbers;
static VECTOR(struct tally *) parts;

static unsigned triggers_at(const struct block_of_code *block, unsigned index)
{
    unsigned found = 0;

    for (uint32_t trigger = 0; trigger < tables->trigger_count; trigger++)
        if (tables->triggers[trigger].image == block->image &&
            tables->triggers[trigger].address == address_in(tables, block, index))
            found |= tables->triggers[trigger].is_end ? CLOSES : OPENS;
    return found;
}

/* With stacks, the running block has been counted already, and only a part of it should be. */
static void on_trigger(unsigned number, void *context)
{
    unsigned flags = (unsigned)(uintptr_t)context, index = flags % OPENS;
    struct cpu *cpu = &cpus[number];
    uint64_t *kept = &tables->kept[cpu->cell - tables->cells];

    if (__atomic_load_n(&tables->state, __ATOMIC_RELAXED) >
        (flags & CLOSES ? STATE_COUNTING : STATE_WAITING))
        return;
    lock_tables();
    if (flags & OPENS && open_window()) {
        ++*kept;
        if (index && !tables->is_flat)
            skip_part(cpu, cpu->cell, 0, index);
    } else if (flags & CLOSES && tables->state == STATE_COUNTING) {
        if (index && !tables->is_flat)
            skip_part(cpu, cpu->cell, index, block_of(cpu->cell)->count);
        *kept -= !index;
        close_window(STATE_ENDED);
    }
    unlock_tables();
}

/* Instructions that cannot fault run as often as the one before them. */
static bool begins_part(const struct block_of_code *block, unsigned index)
{
    return !index || index == block->count || instructions_of(tables, block)[index - 1].may_fault ||
           triggers_at(block, index);
}

static void count_part(struct qemu_instruction *instruction, const struct block_of_code *block,
                       unsigned first)
{
    uint32_t *number = map_at(&part_numbers, number_of(block), first), cell;
    unsigned end = first + 1;

    if (*number == MAP_ABSENT) {
        cell = take_entries(&tables->cell_count, tables->cpus, CELLS_MAX);
        if (!cell)
            return;
        while (!begins_part(block, end))
            end++;
        for (uint32_t cpu = 0; cpu < tables->cpus; cpu++)
            tables->cells[cell + cpu] = (struct cell){.block = number_of(block),
                                                      .first = (uint16_t)first,
                                                      .end = (uint16_t)end,
                                                      .cpu = (uint16_t)cpu,
                                                      .arrival = PART_RAN};
        *number = (uint32_t)parts.count;
        PUSH(parts, tally_in(&tables->cells[cell]));
    }
    tally_at(instruction, parts.items[*number]);
    if (*number == 0)
        tables->has_counts_in_qemu = parts.items[0]->scoreboard;
}

static void instrument(struct qemu_block *translated, struct block_of_code *block,
                       const enum slot_use *uses)
{
    if (!tables->is_flat)
        qemu_plugin_register_vcpu_tb_exec_cb(translated, on_block, 0, block);
    for (unsigned index = 0; index < block->count; index++) {
        struct qemu_instruction *instruction = qemu_plugin_tb_get_insn(translated, index);
        unsigned triggers = triggers_at(block, index);

        if (triggers)
            qemu_plugin_register_vcpu_insn_exec_cb(instruction, on_trigger, 0,
                                                   (void *)(uintptr_t)(triggers | index));
        if (tables->is_flat) {
            if (begins_part(block, index))
                count_part(instruction, block, index);
            continue;
        }
        if (index && instructions_of(tables, block)[index - 1].may_fault)
            tally_at(instruction, &progress);
        watch_slots(instruction, uses[index], block);
        if (block->count == 1 && block->effect.role == ROLE_PLAIN)
            qemu_watch_accesses(instruction, on_replay, block);
    }
}

static void finish(void)
{
    collect_tallies(); /* NOLINT(bugprone-signal-handler): abort is called, so it is not async */
    tables->has_counts_in_qemu = false;
}

static void on_abort(int number)
{
    (void)number;
    finish();
}

/* QEMU aborts when a Cortex-M locks up. A CPU's thread blocks that signal, and then glibc 2.41
 * passes its handler by. */
static void catch_abort(void)
{
    static _Thread_local bool is_caught;
    sigset_t signals;

    if (is_caught)
        return;
    is_caught = true;
    signal(SIGABRT, on_abort);
    sigemptyset(&signals);
    sigaddset(&signals, SIGABRT);
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
}

static void translate(struct qemu_block *translated)
{
    static enum slot_use uses[BLOCK_INSTRUCTIONS_MAX];
    struct block_of_code *block;

    if (tables->is_flat)
        catch_abort();
    lock_tables();
    block = qemu_plugin_tb_n_insns(translated) ? describe_block(translated, uses) : NULL;
    if (block)
        instrument(translated, block, uses);
    unlock_tables();
}

static void refuse_shared_thread(void)
{
    tables->confuses_cpus = true;
    kill(getpid(), SIGTERM);
}

static const char *map_tables(int argc, char **argv)
{
    int file;

    if (argc != 1 || strncmp(argv[0], TABLES_OPTION, strlen(TABLES_OPTION)) != 0)
        return "it is for `kprof record` to load";
    file = open(argv[0] + strlen(TABLES_OPTION), O_RDWR | O_CLOEXEC);
    if (file < 0)
        return strerror(errno);
    tables = mmap(NULL, sizeof *tables, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    if (tables == MAP_FAILED)
        return strerror(errno);
    return tables->own_bytes == sizeof *tables ? NULL : "it is of another release than kprof";
}

int qemu_plugin_install(uint64_t id, const struct qemu_info *info, int argc, char **argv)
{
    const char *problem = map_tables(argc, argv);

    if (!problem && !info->is_system)
        problem = "it needs a qemu-system program";
    if (!problem && !choose_decoder(info))
        problem = "this QEMU is for another CPU than the ELF file";
    if (problem) {
        fprintf(stderr, "kprof: the plugin cannot start: %s\n", problem);
        return -1;
    }
    make_lock();
    tables->cpus = qemu_attach(id, info, translate, finish);
    qemu_check_cpu_numbers(id, refuse_shared_thread);
    tables->qemu_process = getpid();
    start_following(tables->cpus);
    return 0;
}
