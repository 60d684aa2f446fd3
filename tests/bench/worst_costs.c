/* Prints the instructions and the stack that each hook takes in its worst state, under icount. */
#include "../guest/private_core.h"

#define SLOTS 256
#define IMAGES 8
#define LABELS 16
#define FRAMES 80
#define PAINTED_WORDS 1024
#define PAINT ((uintptr_t)0x5a5a5a5a)

#if defined(__powerpc__)
#define READ_STACK_POINTER(sp) __asm__ volatile("mr %0, 1" : "=r"(sp))
#elif defined(__i386__)
#define READ_STACK_POINTER(sp) __asm__ volatile("mov %%esp, %0" : "=r"(sp))
#else
#define READ_STACK_POINTER(sp) __asm__ volatile("mov %%rsp, %0" : "=r"(sp))
#endif

struct cost {
    kprof_u64 cycles;
    uintptr_t stack_bytes;
};

static kprof_u64 arena[32768];
static struct cost worst;
static uintfptr_t gate_inside;

/* Switching the gate here lets one of the two hooks be measured without the other. */
KEPT void hooked(void)
{
    KPROF_POKE(&kprof_hook.gate, gate_inside);
}

PLAIN void bare(void)
{
    KPROF_POKE(&kprof_hook.gate, gate_inside);
}

PLAIN struct cost cost_of(void (*function)(void))
{
    volatile uintptr_t *sp, *lowest;
    struct cost cost;

    READ_STACK_POINTER(sp);
    for (lowest = sp; lowest > sp - PAINTED_WORDS;)
        *--lowest = PAINT;
    cost.cycles = KPROF_ARCH_READ_CYCLES();
    function();
    cost.cycles = KPROF_ARCH_READ_CYCLES() - cost.cycles;
    while (*lowest == PAINT && lowest < sp)
        lowest++;
    cost.stack_bytes = (uintptr_t)sp - (uintptr_t)lowest;
    return cost;
}

PLAIN void measure(void (*function)(void))
{
    struct cost cost = cost_of(function), base = cost_of(bare);

    if (cost.cycles - base.cycles > worst.cycles)
        worst.cycles = cost.cycles - base.cycles;
    if (cost.stack_bytes - base.stack_bytes > worst.stack_bytes)
        worst.stack_bytes = cost.stack_bytes - base.stack_bytes;
}

PLAIN void report(const char *name)
{
    load_core(&state_at_boot);
    printk("worst %s: %u instructions, %u bytes\n", name,
           (unsigned)(worst.cycles * 1000000000 / cycles_hz), (unsigned)worst.stack_bytes);
    worst.cycles = worst.stack_bytes = 0;
}

/* The real text is the last image, so each search of the images goes through them all. */
PLAIN void begin(unsigned mode)
{
    static struct kprof_config config = {.arena = arena,
                                         .arena_bytes = sizeof arena,
                                         .sample_slots = SLOTS,
                                         .arc_slots = SLOTS,
                                         .stack_slots = 2048,
                                         .image_slots = IMAGES,
                                         .retired_slots = 1,
                                         .event_slots = 32,
                                         .label_slots = LABELS};
    static struct kprof_image image = {.name = "image"};

    config.text_start = (uintfptr_t)arena;
    config.text_end = (uintfptr_t)arena + 1;
    init_private_core(&config);
    for (unsigned index = 1; index < IMAGES; index++) {
        image.text_start = index < IMAGES - 1 ? config.text_start + index : (uintfptr_t)text_start;
        image.text_end = index < IMAGES - 1 ? image.text_start + 1 : (uintfptr_t)text_end;
        must(kprof_image_add(&image));
    }
    must(kprof_start(mode));
    gate_inside = kprof_hook.gate;
}

/* A 32-bit search is longest when every slot has the right site and another callee. */
PLAIN void fill_arcs(void)
{
    uintfptr_t site, callee;
    struct kprof_arc *arc = kprof_hook.table;

    cost_of(hooked);
    while (!kprof_arc_decode(arc, (uintfptr_t)text_start, &site, &callee))
        arc++;
    kprof_arc_table_clear(kprof_hook.table);
    for (unsigned rival = 1; rival <= 16 * SLOTS; rival++)
        kprof_arc_table_count(kprof_hook.table, site, callee + rival);
}

PLAIN void fill_samples(void)
{
    for (unsigned slot = 0; slot < SLOTS; slot++)
        kprof_cpu_at(kprof_core.arena, 0)->samples[slot].key = slot + 1;
}

PLAIN void worst_arcs(void (*function)(void))
{
    begin(KPROF_ARCS);
    fill_arcs();
    measure(function);
}

PLAIN void measure_hook(void (*function)(void), int is_exit)
{
    gate_inside = is_exit ? kprof_hook.gate : KPROF_GATE_OFF;
    if (is_exit)
        KPROF_POKE(&kprof_hook.gate, KPROF_GATE_OFF);
    measure(function);
}

/* The interval is 2^62 cycles and nearly 2^32 more, the longest kind to add. */
PLAIN void worst_timing(void (*function)(void), int is_exit)
{
    struct kprof_timeline *timeline;

    begin(KPROF_TIMING | KPROF_ARCS);
    fill_arcs();
    fill_samples();
    timeline = kprof_timeline_at(kprof_core.arena, 0);
    timeline->stamp += 1u << 20;
    timeline->stamp_high -= 1u << 30;
    timeline->stamp_check = timeline->stamp ^ timeline->stamp_high;
    measure_hook(function, is_exit);
}

/* The ring has yet to hear of an epoch, a start and a wide thread, and must turn for them. */
PLAIN void worst_trace(void (*function)(void), int is_exit)
{
    static struct kprof_range ranges[KPROF_FILTERS_MAX];
    char label[KPROF_LABEL_MAX + 1];

    for (unsigned room = 0; room < 20; room++) {
        struct kprof_timeline *timeline;

        begin(KPROF_TRACE | KPROF_OVERWRITE);
        for (unsigned index = 0; index < KPROF_FILTERS_MAX; index++)
            ranges[index].end = (uintfptr_t)text_end;
        must(kprof_set_filters(ranges, room < 10 ? 1 : KPROF_FILTERS_MAX));
        for (unsigned index = 0; index < LABELS * sizeof label; index++) {
            label[index % sizeof label] = 'x';
            label[KPROF_LABEL_MAX - 1] = (char)('A' + index / sizeof label);
            if (index % sizeof label == KPROF_LABEL_MAX)
                kprof_mark(label, 0);
        }
        timeline = kprof_timeline_at(kprof_core.arena, 0);
        timeline->head = -(intptr_t)(room % 10 * sizeof(struct kprof_event));
        timeline->epoch--;
        timeline->key--;
        timeline->start--;
        timeline->thread = 1u << 20;
        timeline->traced_thread = 1u << 21;
        measure_hook(function, is_exit);
    }
}

PLAIN void enter_trap(void)
{
    kprof_trap_enter(KPROF_INTERRUPT, 1, 0, (uintfptr_t)hooked);
}

PLAIN void leave_trap(void)
{
    kprof_trap_leave();
}

PLAIN void switch_thread(void)
{
    kprof_thread_switch(1u << 22);
}

PLAIN void mark(void)
{
    kprof_mark("xxxxxxxxxxxxxxxxxxxxxxx", 0);
}

PLAIN void tick(void)
{
    profclock(1, 0, (uintfptr_t)hooked);
}

static uintfptr_t stack[2 * FRAMES];
static struct kprof_process process;

PLAIN void sample(void)
{
    static const struct kprof_registers registers = {.sp = (uintfptr_t)stack,
                                                     .fp = (uintfptr_t)stack,
                                                     .stack_start = (uintfptr_t)stack,
                                                     .stack_end = (uintfptr_t)(stack + 2 * FRAMES)};
    static const struct kprof_tick whole = {
        .pc = (uintfptr_t)hooked, .missed = 1, .process = &process, .registers = &registers};

    kprof_sample(&whole);
}

/* New stacks, each too deep, until the tree is full; in a process whose profil queue is full. */
PLAIN void worst_sample(unsigned mode)
{
    begin(mode);
    fill_samples();
    must(startprofclock(&process));
    for (unsigned slot = 1; slot <= KPROF_QUEUE_SLOTS; slot++)
        addupc_intr(&process, slot, 1);
    for (unsigned round = 0; round < 40; round++) {
        for (unsigned frame = 0; frame < FRAMES; frame++) {
            stack[2 * frame] = (uintfptr_t)(stack + 2 * frame + 2);
            stack[2 * frame + 1] = (uintfptr_t)text_start + 4 * (1 + round + frame);
        }
        measure(sample);
    }
}

PLAIN void report_all(void)
{
    static void (*const boundaries[])(void) = {enter_trap, leave_trap, switch_thread};

    worst_arcs(hooked);
    report("entry hook, arcs");
    worst_timing(hooked, 0);
    report("entry hook, timing and arcs");
    worst_timing(hooked, 1);
    report("exit hook, timing");
    worst_trace(hooked, 0);
    report("entry hook, trace");
    worst_trace(hooked, 1);
    report("exit hook, trace");
    for (unsigned index = 0; index < LENGTH(boundaries); index++) {
        worst_timing(boundaries[index], 0);
        worst_trace(boundaries[index], 0);
    }
    report("trap or switch");
    worst_trace(mark, 0);
    report("kprof_mark");
    begin(KPROF_SAMPLES);
    fill_samples();
    measure(tick);
    report("profclock");
    worst_sample(KPROF_SAMPLES);
    report("kprof_sample");
    worst_sample(KPROF_SAMPLES | KPROF_STACKS);
    report("kprof_sample, deepest stack");
}

long kbench_extra(long unused)
{
    static struct core_state kernels_own;

    (void)unused;
    borrow_timer();
    save_core(&kernels_own);
    report_all();
    load_core(&kernels_own);
    return_timer();
    return 0;
}
