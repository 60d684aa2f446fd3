/*
 * QEMU's interface for plugins, for which Debian ships no header. It has changed often. These
 * declarations, and api.c, serve versions 1 to 7 of it, which is QEMU 7.2 to 11.1, with one build.
 */
#ifndef API_H
#define API_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define EXPORTED __attribute__((visibility("default")))

struct qemu_block;
struct qemu_instruction;

struct qemu_info {
    const char *target;
    int oldest_version, version;
    bool is_system;
    int cpus, cpus_max; /* only if it is a system */
};

typedef void qemu_run_fn(unsigned cpu, void *context);
typedef void qemu_access_fn(unsigned cpu, uint32_t access, uint64_t address, void *context);

/* A plugin defines this. It returns 0 unless it refuses. */
EXPORTED int qemu_plugin_install(uint64_t id, const struct qemu_info *info, int argc, char **argv);

/* QEMU's own, which are alike in all versions. The flags are 0: no callback reads registers. */
size_t qemu_plugin_tb_n_insns(const struct qemu_block *block);
struct qemu_instruction *qemu_plugin_tb_get_insn(const struct qemu_block *block, size_t index);
uint64_t qemu_plugin_insn_vaddr(const struct qemu_instruction *instruction);
size_t qemu_plugin_insn_size(const struct qemu_instruction *instruction);
void *qemu_plugin_insn_haddr(const struct qemu_instruction *instruction);
unsigned qemu_plugin_mem_size_shift(uint32_t access);
bool qemu_plugin_mem_is_store(uint32_t access);
void qemu_plugin_register_vcpu_tb_exec_cb(struct qemu_block *block, qemu_run_fn *run, int flags,
                                          void *context);
void qemu_plugin_register_vcpu_insn_exec_cb(struct qemu_instruction *instruction, qemu_run_fn *run,
                                            int flags, void *context);

/* Call it first. Returns how many CPUs there may be. */
unsigned qemu_attach(uint64_t id, const struct qemu_info *info,
                     void (*translate)(struct qemu_block *block), void (*finish)(void));

/*
 * From 10.0, when several CPUs take turns on one thread, QEMU gives a callback the number of the
 * CPU that translated its block, and not of the one that runs it. `refuse` is called if that is so.
 */
void qemu_check_cpu_numbers(uint64_t id, void (*refuse)(void));

void qemu_copy_bytes(const struct qemu_instruction *instruction, uint8_t *to);

/* Calls back after each of its loads and stores. QEMU 7.2 cannot be asked for only one kind. */
void qemu_watch_accesses(struct qemu_instruction *instruction, qemu_access_fn *access,
                         void *context);

/* In an access's callback. Returns false unless it was to RAM. */
bool qemu_physical_address(uint32_t access, uint64_t *address);

/* A count for each CPU, which the translated code keeps without a callback where QEMU allows. */
struct tally {
    uint64_t *first; /* CPU 0's; where QEMU has its own place for them, these are only copies */
    size_t stride;   /* in bytes; 0 if the CPUs need not be told apart */
    void *scoreboard;
};

/* Adds one just before the instruction runs. The tally must stay where it is. */
void tally_at(struct qemu_instruction *instruction, struct tally *tally);

/* The count itself, of a CPU that has started. */
uint64_t *tally_of(struct tally *tally, unsigned cpu);

/* Brings the copies up to date. */
void tally_collect(struct tally *tally);

#endif
