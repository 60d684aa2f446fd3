/*
 * A QEMU plugin that counts every instruction by PC: the judge of the sampler and of hook costs.
 * At exit it writes "PC COUNT" lines, in hexadecimal and decimal.
 *
 *     out=FILE    where to write
 *     mark=PC     count only between the first and second time that PC runs
 *
 * The counts are exact for one CPU.
 */
#include <inttypes.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Debian's QEMU loads plugins but ships no header for them. This is version 1 of the interface. */
struct qemu_plugin_tb;
struct qemu_plugin_insn;
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id,
                                           void (*)(uint64_t, struct qemu_plugin_tb *));
void qemu_plugin_register_atexit_cb(uint64_t id, void (*)(uint64_t, void *), void *context);
size_t qemu_plugin_tb_n_insns(const struct qemu_plugin_tb *block);
struct qemu_plugin_insn *qemu_plugin_tb_get_insn(const struct qemu_plugin_tb *block, size_t index);
uint64_t qemu_plugin_insn_vaddr(const struct qemu_plugin_insn *instruction);
void qemu_plugin_register_vcpu_insn_exec_inline(struct qemu_plugin_insn *instruction, int operation,
                                                void *counter, uint64_t amount);
void qemu_plugin_register_vcpu_insn_exec_cb(struct qemu_plugin_insn *instruction,
                                            void (*)(unsigned, void *), int flags, void *context);
int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv);
const int qemu_plugin_version = 1;

#define SLOTS (1u << 20)

static struct slot {
    uint64_t pc, count;
} slots[SLOTS];

static char *out_path;
static uint64_t mark;
static unsigned marks_seen, slots_used;

static struct slot *slot_of(uint64_t pc)
{
    size_t index = pc * 0x9e3779b97f4a7c15u >> 44;

    while (slots[index].pc && slots[index].pc != pc)
        index = (index + 1) % SLOTS;
    if (!slots[index].pc && ++slots_used == SLOTS)
        abort();
    slots[index].pc = pc;
    return &slots[index];
}

static void write_counts(void)
{
    FILE *file = fopen(out_path, "w");

    for (size_t index = 0; file && index < SLOTS; index++)
        if (slots[index].count)
            fprintf(file, "%" PRIx64 " %" PRIu64 "\n", slots[index].pc, slots[index].count);
    if (!file || fclose(file) != 0)
        perror(out_path);
}

static void at_mark(unsigned cpu, void *context)
{
    (void)cpu;
    (void)context;
    if (++marks_seen == 2)
        write_counts();
    for (size_t index = 0; index < SLOTS; index++)
        slots[index].count = 0;
}

static void at_translation(uint64_t id, struct qemu_plugin_tb *block)
{
    (void)id;
    for (size_t index = 0; index < qemu_plugin_tb_n_insns(block); index++) {
        struct qemu_plugin_insn *instruction = qemu_plugin_tb_get_insn(block, index);
        uint64_t pc = qemu_plugin_insn_vaddr(instruction);

        if (mark && pc == mark)
            qemu_plugin_register_vcpu_insn_exec_cb(instruction, at_mark, 0, NULL);
        qemu_plugin_register_vcpu_insn_exec_inline(instruction, 0, &slot_of(pc)->count, 1);
    }
}

static void at_end(uint64_t id, void *context)
{
    (void)id;
    (void)context;
    if (!mark)
        write_counts();
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv)
{
    (void)info;
    for (int index = 0; index < argc; index++) {
        if (strncmp(argv[index], "out=", 4) == 0)
            out_path = strdup(argv[index] + 4);
        else if (strncmp(argv[index], "mark=", 5) == 0)
            mark = strtoull(argv[index] + 5, NULL, 16);
        else
            return -1;
    }
    qemu_plugin_register_vcpu_tb_trans_cb(id, at_translation);
    qemu_plugin_register_atexit_cb(id, at_end, NULL);
    return out_path ? 0 : -1;
}
