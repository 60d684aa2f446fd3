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

#include "../../qemu/plugin/api.h"

#define SLOTS (1u << 20)

static struct slot {
    uint64_t pc, count, at_mark;
    struct tally tally;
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
    slots[index].tally.first = &slots[index].count;
    return &slots[index];
}

static void write_counts(void)
{
    FILE *file = fopen(out_path, "w");

    for (struct slot *slot = slots; file && slot < slots + SLOTS; slot++) {
        tally_collect(&slot->tally);
        if (slot->count != slot->at_mark)
            fprintf(file, "%" PRIx64 " %" PRIu64 "\n", slot->pc, slot->count - slot->at_mark);
    }
    if (!file || fclose(file) != 0)
        perror(out_path);
}

static void at_mark(unsigned cpu, void *context)
{
    (void)cpu;
    (void)context;
    if (++marks_seen == 2)
        write_counts();
    for (struct slot *slot = slots; marks_seen == 1 && slot < slots + SLOTS; slot++) {
        tally_collect(&slot->tally);
        if (slot->count)
            slot->at_mark = slot->count;
    }
}

static void at_translation(struct qemu_block *block)
{
    for (size_t index = 0; index < qemu_plugin_tb_n_insns(block); index++) {
        struct qemu_instruction *instruction = qemu_plugin_tb_get_insn(block, index);
        uint64_t pc = qemu_plugin_insn_vaddr(instruction);

        if (mark && pc == mark)
            qemu_plugin_register_vcpu_insn_exec_cb(instruction, at_mark, 0, NULL);
        tally_at(instruction, &slot_of(pc)->tally);
    }
}

static void at_end(void)
{
    if (!mark)
        write_counts();
}

int qemu_plugin_install(uint64_t id, const struct qemu_info *info, int argc, char **argv)
{
    for (int index = 0; index < argc; index++) {
        if (strncmp(argv[index], "out=", 4) == 0)
            out_path = strdup(argv[index] + 4);
        else if (strncmp(argv[index], "mark=", 5) == 0)
            mark = strtoull(argv[index] + 5, NULL, 16);
        else
            return -1;
    }
    qemu_attach(id, info, at_translation, at_end);
    return out_path ? 0 : -1;
}
