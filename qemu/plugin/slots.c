#include "slots.h"

#include "traps.h"
#include "tree.h"

#define SLOT_BYTES 4
#define FRAME_BYTES_MAX 256 /* from the registers that an x86 stub saves, up to the CPU's own */

static struct map page_numbers;
static VECTOR(struct context *) pages;

static __attribute__((noinline)) struct context *find_page(uint64_t page)
{
    struct context *slots;
    uint32_t *number;

    lock_tables();
    number = map_at(&page_numbers, page, 0);
    if (*number == MAP_ABSENT) {
        *number = (uint32_t)pages.count;
        PUSH(pages, allocate(PAGE_BYTES / SLOT_BYTES, sizeof *slots));
    }
    slots = pages.items[*number];
    unlock_tables();
    return slots;
}

/* The guest's own locks order the uses of a slot, as they do those of its word. */
static struct context *slot_at(struct cpu *cpu, uint64_t address)
{
    uint64_t page = address / PAGE_BYTES;
    __typeof__(&cpu->pages[0]) cached = &cpu->pages[page % CACHED_PAGES];

    if (cached->number != page || !cached->slots) {
        cached->number = page;
        cached->slots = find_page(page);
    }
    return &cached->slots[address % PAGE_BYTES / SLOT_BYTES];
}

static uint64_t physical(uint32_t access, uint64_t address)
{
    if (!tables->has_no_mmu)
        qemu_physical_address(access, &address);
    return address;
}

/* QEMU 7.2 may also report later accesses, such as those of the CPU as it takes an interrupt. */
static struct cpu *cpu_in(unsigned number, const void *block)
{
    return block_of(cpus[number].cell) == block ? &cpus[number] : NULL;
}

static bool is_first_access(struct cpu *cpu)
{
    bool is_first = cpu->loading_cell != cpu->cell || cpu->loading_run != cpu->cell->runs;

    cpu->loading_cell = cpu->cell;
    cpu->loading_run = cpu->cell->runs;
    return is_first;
}

static void on_call(unsigned number, uint32_t access, uint64_t address, void *block)
{
    struct cpu *cpu = cpu_in(number, block);

    if (cpu && qemu_plugin_mem_is_store(access) && is_first_access(cpu))
        *slot_at(cpu, physical(access, address)) =
            (struct context){callee_of(cpu->cell), cpu->trap};
}

/* One access may store a pair of registers. */
static void on_save(unsigned number, uint32_t access, uint64_t address, void *block)
{
    struct cpu *cpu = cpu_in(number, block);
    unsigned bytes = 1u << qemu_plugin_mem_size_shift(access);
    struct context context;

    if (!cpu)
        return;
    context = cpu->loads.has_return && cpu->loads.context.node
                  ? cpu->loads.context
                  : (struct context){cpu->cell->node, cpu->trap};
    address = physical(access, address);
    for (unsigned done = 0; done < bytes; done += tables->target.word_bytes)
        *slot_at(cpu, address + done) = context;
}

static void load(struct cpu *cpu, uint64_t address)
{
    cpu->loads.context = *slot_at(cpu, address);
    cpu->loads.has_return =
        cpu->loads.context.trap != cpu->trap ||
        tables->nodes[cpu->loads.context.node].base != tables->nodes[cpu->cell->node].base;
    if (cpu->loads.has_return)
        *cpu->progress |= DETOUR;
}

static void on_first_load(unsigned number, uint32_t access, uint64_t address, void *block)
{
    struct cpu *cpu = cpu_in(number, block);

    if (cpu && is_first_access(cpu))
        load(cpu, physical(access, address));
}

static void on_last_load(unsigned number, uint32_t access, uint64_t address, void *block)
{
    struct cpu *cpu = cpu_in(number, block);
    unsigned bytes = 1u << qemu_plugin_mem_size_shift(access), word = tables->target.word_bytes;

    if (cpu)
        load(cpu, physical(access, address) + (bytes > word ? bytes - word : 0));
}

static void on_saved_register(unsigned number, uint32_t access, uint64_t address, void *block)
{
    struct cpu *cpu = cpu_in(number, block);

    if (cpu && is_handler(cpu->cell->node))
        *slot_at(cpu, physical(access, address)) = (struct context){cpu->cell->node, cpu->trap};
}

static void on_loaded_register(unsigned number, uint32_t access, uint64_t address, void *block)
{
    struct cpu *cpu = cpu_in(number, block);

    if (cpu && is_handler(cpu->cell->node)) {
        cpu->loads.trap = slot_at(cpu, physical(access, address))->trap;
        cpu->loads.has_registers = true;
    }
}

/* QEMU does not report the CPU's own stores of a frame. The stub's lie just below it. */
static void on_loaded_frame(unsigned number, uint32_t access, uint64_t address, void *block)
{
    struct cpu *cpu = cpu_in(number, block);
    uint32_t latest = 0;

    if (!cpu || !is_first_access(cpu))
        return;
    address = physical(access, address);
    lock_tables();
    for (unsigned below = 0; below <= FRAME_BYTES_MAX; below += tables->target.word_bytes)
        latest = later_waiting_trap(latest, slot_at(cpu, address - below)->trap);
    unlock_tables();
    cpu->loads.trap = latest;
    cpu->loads.has_registers = latest;
}

void watch_slots(struct qemu_instruction *instruction, enum slot_use use,
                 struct block_of_code *block)
{
    static qemu_access_fn *const callbacks[] = {
        [SLOT_CALL] = on_call,
        [SLOT_SAVE] = on_save,
        [SLOT_LOAD_FIRST] = on_first_load,
        [SLOT_LOAD_LAST] = on_last_load,
        [SLOT_SAVE_REGISTERS] = on_saved_register,
        [SLOT_LOAD_REGISTERS] = on_loaded_register,
        [SLOT_LOAD_FRAME] = on_loaded_frame,
    };

    if (use)
        qemu_watch_accesses(instruction, callbacks[use], block);
}
