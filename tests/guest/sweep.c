/* Replays each scene once for each of its instructions, with an interrupt before that one. */
#include "sweep_scenes.h"

#define CALLS_WHEN_FULL 10

/* A dump follows each. test_sweep.py reads this. */
struct replay {
    char scene[32];
    kprof_u64 pc, began, ended, witnessed, dump_bytes;
};

static kprof_u64 arena[1024] __attribute__((aligned(KPROF_CACHE_LINE))), prepared_arena[1024];
static struct core_state prepared;

static const struct scene *scene = scenes;
static struct replay replay;
static volatile bool is_over, fired_late;

static uint8_t journal[2 << 20];
static size_t journal_bytes;

PLAIN int append(void *context, const void *bytes, kprof_size length)
{
    (void)context;
    if (length > sizeof journal - journal_bytes)
        return 1;
    for (size_t index = 0; index < length; index++)
        ((volatile uint8_t *)journal)[journal_bytes + index] = ((const uint8_t *)bytes)[index];
    journal_bytes += length;
    return 0;
}

PLAIN void interrupt_scene(uintptr_t pc)
{
    replay.pc = pc;
    fired_late = is_over;
    scene->interrupt();
}

PLAIN void init_small_core(void)
{
    static struct kprof_config config = {
        .arena = arena,
        .arena_bytes = sizeof arena,
        .sample_slots = SLOTS,
        .arc_slots = SLOTS,
        .coarse_bins = 1,
        .stack_slots = 8,
        .process_slots = 1,
        .program_slots = 1,
        .event_slots = 32,
        .label_slots = 2,
        .thread_slots = 1,
    };

    init_private_core(&config);
}

PLAIN void prepare_scene(void)
{
    enter_next_epoch(); /* so that none ends by chance */
    midway = NULL;
    init_small_core();
    must(kprof_start(scene->mode));
    if (scene->prepare)
        scene->prepare(scene->number);
    copy_words(prepared_arena, arena, sizeof arena);
    save_core(&prepared);
}

PLAIN void run_interrupted(unsigned step)
{
    is_over = false;
    on_exact_interrupt = interrupt_scene;
    interrupt_after(step);
    scene->action();
    is_over = true;
    while (on_exact_interrupt)
        continue;
}

PLAIN void replay_scene(unsigned step)
{
    copy_words(arena, prepared_arena, ((struct kprof_arena *)arena)->bytes);
    load_core(&prepared);
    witnessed = 0;
    if (scene->lead_in)
        scene->lead_in();
    replay.began = KPROF_ARCH_READ_CYCLES();
    run_interrupted(step);
#if KPROF_HAS_EVENTS
    /* Calls must not go on raising the head of a full ring, for in the end it would wrap. */
    if (kprof_events.stops % 2) {
        for (int count = 0; count < CALLS_WHEN_FULL; count++)
            call_subject();
        witnessed = (kprof_u64)TIMELINE->head / sizeof(struct kprof_event);
    }
#endif
    replay.ended = KPROF_ARCH_READ_CYCLES();
    replay.witnessed = witnessed;
}

PLAIN void record_replay(void)
{
    size_t start = journal_bytes;

    if (!kprof_core.arena)
        init_small_core();
    must(append(NULL, &replay, sizeof replay));
    must(kprof_dump(append, NULL));
    replay.dump_bytes = journal_bytes - start - sizeof replay;
    copy_words(journal + start, &replay, sizeof replay);
    journal_bytes = (journal_bytes + 7) / 8 * 8;
}

PLAIN void sweep_scene(void)
{
    copy_words(replay.scene, scene->name, sizeof replay.scene);
    prepare_scene();
    fired_late = false;
    for (unsigned step = 0; !fired_late; step++) {
        replay_scene(step);
        record_replay();
    }
}

/* Sweeps the next scene, and copies its journal to that user address. Returns the length. */
long kbench_extra(long address)
{
    static struct core_state kernels_own;

    if (scene == scenes + LENGTH(scenes))
        return 0;
    journal_bytes = 0;
    irq_disable();
    save_core(&kernels_own);
    borrow_timer();
    sweep_scene();
    load_core(&kernels_own);
    return_timer();
    irq_enable();
    scene++;
    return copy_to_user((uintptr_t)address, journal, journal_bytes) ? -1 : (long)journal_bytes;
}
