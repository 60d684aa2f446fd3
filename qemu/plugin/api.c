#include "api.h"

#include <link.h>
#include <stdlib.h>
#include <string.h>

#define OPTIONAL __attribute__((weak))
#define INLINE_ADD 0
#define LOADS_AND_STORES 3
#define VERSION_WITH_SCOREBOARDS 2 /* every QEMU up to 11.0 takes a plugin of this one */
#define VERSION_THAT_COPIES_BYTES 3
#define VERSION_OF_10_0 4
#define VERSION_WITHOUT_IDS 7 /* from 11.1 */
#define BANNER_BYTES 128

struct scoreboard_entry {
    void *scoreboard;
    size_t offset;
};

/* Where a later version added an argument at the end, the earlier ones ignore it. */
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*translate)(void *, void *), void *);
void qemu_plugin_register_vcpu_init_cb(uint64_t id, void (*start)(void), void *context);
void qemu_plugin_register_atexit_cb(uint64_t id, void (*finish)(void), void *context);
void qemu_plugin_register_vcpu_mem_cb(struct qemu_instruction *, qemu_access_fn *, int flags,
                                      int kinds, void *context);
const void *qemu_plugin_insn_data(const struct qemu_instruction *, void *to, size_t bytes);
void *qemu_plugin_get_hwaddr(uint32_t access, uint64_t address);
bool qemu_plugin_hwaddr_is_io(const void *place);
uint64_t qemu_plugin_hwaddr_phys_addr(const void *place);
OPTIONAL void qemu_plugin_register_vcpu_insn_exec_inline(struct qemu_instruction *, int operation,
                                                         void *count, uint64_t amount);
OPTIONAL void qemu_plugin_register_vcpu_insn_exec_inline_per_vcpu(struct qemu_instruction *,
                                                                  int operation,
                                                                  struct scoreboard_entry count,
                                                                  uint64_t amount);
OPTIONAL void *qemu_plugin_scoreboard_new(size_t bytes);
OPTIONAL void *qemu_plugin_scoreboard_find(void *scoreboard, unsigned cpu);
OPTIONAL int qemu_plugin_num_vcpus(void);

EXPORTED int qemu_plugin_version;

static struct {
    int version;
    unsigned cpus;
    void (*translate)(struct qemu_block *block);
    void (*refuse)(void);
} qemu;

/* What --version prints is "... version 11.1.0 (...)\nCopyright (c) 2003-...". */
static bool is_banner_of_11_1(const char *start, const char *end)
{
    static const char word[] = " version ";
    const char *from = end - start > BANNER_BYTES ? end - BANNER_BYTES : start;
    const char *number = memmem(from, (size_t)(end - from), word, strlen(word));
    unsigned long parts[3] = {0};

    number = number ? number + strlen(word) - 1 : NULL;
    for (int part = 0; number && part < 3; part++) {
        char *next;

        parts[part] = strtoul(number + 1, &next, 10);
        number = *next == '.' ? next : NULL;
    }
    /* The work towards a release has numbers from 50 up. */
    return parts[0] > 11 || (parts[0] == 11 && (parts[1] || parts[2] >= 50));
}

/* Looks only in the object that holds QEMU's own code. */
static int find_banner(struct dl_phdr_info *object, size_t bytes, void *is_11_1)
{
    static const char mark[] = "\nCopyright (c) 2003-";
    bool is_qemu = false, has_banner = false;

    (void)bytes;
    for (int pass = 0; pass < 2; pass++) {
        for (unsigned index = 0; index < object->dlpi_phnum; index++) {
            const ElfW(Phdr) *segment = &object->dlpi_phdr[index];
            const char *start = (const char *)(object->dlpi_addr + segment->p_vaddr), *found;

            if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_R))
                continue;
            is_qemu |= (uintptr_t)qemu_plugin_tb_n_insns - (uintptr_t)start < segment->p_filesz;
            found = pass && is_qemu ? memmem(start, segment->p_filesz, mark, strlen(mark)) : NULL;
            has_banner |= found && is_banner_of_11_1(start, found);
        }
    }
    *(bool *)is_11_1 = has_banner;
    return is_qemu;
}

/* QEMU reads our version before it tells its own, and no symbol sets version 7 apart from 6. */
__attribute__((constructor)) static void choose_version(void)
{
    bool is_11_1 = false;

    if (qemu_plugin_scoreboard_new)
        dl_iterate_phdr(find_banner, &is_11_1);
    qemu_plugin_version = is_11_1                      ? VERSION_WITHOUT_IDS
                          : qemu_plugin_scoreboard_new ? VERSION_WITH_SCOREBOARDS
                                                       : 1;
}

static void on_translation(void *first, void *second)
{
    qemu.translate(qemu.version >= VERSION_WITHOUT_IDS ? first : second);
}

unsigned qemu_attach(uint64_t id, const struct qemu_info *info,
                     void (*translate)(struct qemu_block *block), void (*finish)(void))
{
    qemu.version = info->version;
    qemu.cpus = info->is_system ? (unsigned)info->cpus_max : 1;
    qemu.translate = translate;
    qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation, NULL);
    qemu_plugin_register_atexit_cb(id, finish, NULL);
    return qemu.cpus;
}

/* It runs on that CPU's thread. */
static void on_new_cpu(void)
{
    static _Thread_local bool has_cpu;

    if (has_cpu)
        qemu.refuse();
    has_cpu = true;
}

void qemu_check_cpu_numbers(uint64_t id, void (*refuse)(void))
{
    qemu.refuse = refuse;
    if (qemu.version >= VERSION_OF_10_0)
        qemu_plugin_register_vcpu_init_cb(id, on_new_cpu, NULL);
}

void qemu_copy_bytes(const struct qemu_instruction *instruction, uint8_t *to)
{
    size_t bytes = qemu_plugin_insn_size(instruction);
    const void *own = qemu_plugin_insn_data(instruction, to, bytes);

    if (qemu.version < VERSION_THAT_COPIES_BYTES)
        memcpy(to, own, bytes);
}

void qemu_watch_accesses(struct qemu_instruction *instruction, qemu_access_fn *access,
                         void *context)
{
    qemu_plugin_register_vcpu_mem_cb(instruction, access, 0, LOADS_AND_STORES, context);
}

/* Where QEMU cannot tell, as behind a memory protection unit, it complains each time. */
bool qemu_physical_address(uint32_t access, uint64_t *address)
{
    static _Atomic bool has_failed;
    const void *place = has_failed ? NULL : qemu_plugin_get_hwaddr(access, *address);

    if (!place && !has_failed)
        has_failed = true;
    if (!place || qemu_plugin_hwaddr_is_io(place))
        return false;
    *address = qemu_plugin_hwaddr_phys_addr(place);
    return true;
}

static uint64_t *copy_of(const struct tally *tally, unsigned cpu)
{
    return (uint64_t *)((char *)tally->first + cpu * tally->stride);
}

static void add_one(unsigned cpu, void *tally)
{
    ++*copy_of(tally, cpu);
}

static bool has_scoreboard(struct tally *tally)
{
    if (!tally->scoreboard && qemu.version >= VERSION_WITH_SCOREBOARDS)
        tally->scoreboard = qemu_plugin_scoreboard_new(sizeof(uint64_t));
    return tally->scoreboard;
}

void tally_at(struct qemu_instruction *instruction, struct tally *tally)
{
    if (has_scoreboard(tally))
        qemu_plugin_register_vcpu_insn_exec_inline_per_vcpu(
            instruction, INLINE_ADD, (struct scoreboard_entry){tally->scoreboard, 0}, 1);
    else if (qemu.cpus == 1 || !tally->stride)
        qemu_plugin_register_vcpu_insn_exec_inline(instruction, INLINE_ADD, tally->first, 1);
    else
        qemu_plugin_register_vcpu_insn_exec_cb(instruction, add_one, 0, tally);
}

uint64_t *tally_of(struct tally *tally, unsigned cpu)
{
    return has_scoreboard(tally) ? qemu_plugin_scoreboard_find(tally->scoreboard, cpu)
                                 : copy_of(tally, cpu);
}

void tally_collect(struct tally *tally)
{
    uint64_t sum = 0;

    for (int cpu = 0; tally->scoreboard && cpu < qemu_plugin_num_vcpus(); cpu++) {
        sum = (tally->stride ? 0 : sum) + *tally_of(tally, (unsigned)cpu);
        *copy_of(tally, (unsigned)cpu) = sum;
    }
}
