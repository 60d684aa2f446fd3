/* Random operations, against plain arrays. Two modules take turns at one address. */
#include "fixture.h"

#define PLACES 6 /* in each image */
#define NOWHERE 3

static const char *const names[] = {"kernel", "a", "b"};

static struct {
    unsigned mode, loaded;
    /* By image, or NOWHERE, and place. */
    uint64_t ticks[4][PLACES], calls[4][PLACES][4][PLACES];
} model;

static uintfptr_t address(bool in_module, unsigned place)
{
    return (in_module ? MODULE : TEXT) + 16 + 48 * place;
}

static void record(uint64_t *seed)
{
    bool from_module = random_below(seed, 2), to_module = random_below(seed, 2);
    unsigned site = random_below(seed, PLACES), place = random_below(seed, PLACES);
    unsigned from = from_module ? model.loaded : 0, to = to_module ? model.loaded : 0;
    unsigned ticks = 1 + random_below(seed, INT32_MAX);

    profclock((int)ticks, 0, address(to_module, place));
    call(address(from_module, site) + 8, address(to_module, place));
    if (model.mode & KPROF_SAMPLES)
        model.ticks[to][place] += ticks;
    if (model.mode & KPROF_ARCS)
        model.calls[from][from == NOWHERE ? 0 : site][to][place]++;
}

static void control(uint64_t *seed)
{
    unsigned choice = random_below(seed, 16);

    if (choice == 0) {
        assert_ok(kprof_reset());
        memset(model.ticks, 0, sizeof model.ticks);
        memset(model.calls, 0, sizeof model.calls);
    } else if (choice < 6) {
        model.mode = random_below(seed, 4);
        assert_ok(model.mode ? kprof_start(model.mode) : kprof_stop());
    } else if (model.loaded == NOWHERE) {
        model.loaded = 1 + choice % 2;
        assert_ok(add_module(names[model.loaded], MODULE));
    } else {
        model.loaded = NOWHERE;
        assert_ok(kprof_image_remove(MODULE));
    }
}

static unsigned model_image(uint32_t image)
{
    return image == KERNEL_IMAGE ? 0 : 1 + profile.images.items[image].name[0] - 'a';
}

static unsigned place_of(uint64_t pc)
{
    return pc % MODULE_BYTES / 48;
}

/* Takes the dump away from the model. What remains must be what the dump owns up to. */
static void compare(bool roomy)
{
    __typeof__(model) left = model;
    uint64_t ticks[4] = {0}, calls[2] = {0};

    read_back();
    EACH (sample, profile.samples) {
        uint64_t *count = &left.ticks[model_image(sample->image)][place_of(sample->address)];

        if (sample->coarse_bytes) {
            ticks[model_image(sample->image)] -= sample->amount;
        } else {
            assert_true(sample->amount <= *count);
            *count -= sample->amount;
        }
    }
    EACH (arc, profile.arcs) {
        bool known = arc->origin == KPROF_FROM_SITE;
        uint64_t *count = &left.calls[known ? model_image(arc->site_image) : NOWHERE]
                                     [known ? place_of(arc->site) : 0][model_image(arc->image)]
                                     [place_of(arc->callee)];

        assert_true(arc->calls <= *count);
        *count -= arc->calls;
    }
    for (unsigned to = 0; to < 4; to++) {
        for (unsigned place = 0; place < PLACES; place++) {
            ticks[to] += left.ticks[to][place];
            for (unsigned site = 0; site < 4 * PLACES; site++)
                calls[to == NOWHERE] += left.calls[site / PLACES][site % PLACES][to][place];
        }
        assert_int_equal(ticks[to], to == NOWHERE ? counted(KPROF_TICKS_OUTSIDE) : 0);
    }
    assert_int_equal(calls[0], counted(KPROF_CALLS_DROPPED));
    assert_int_equal(calls[1], counted(KPROF_CALLS_OUTSIDE));
    if (roomy)
        assert_int_equal(coarse_ticks() + calls[0], 0);
}

static void run_model(bool roomy)
{
    for (uint64_t run = 1; run <= 10; run++) {
        uint64_t seed = run;

        fixture_set_up(NULL);
        config.quiesce = run % 2 ? always_quiet : NULL;
        if (!roomy)
            config.sample_slots = config.arc_slots = config.retired_slots = 8;
        begin(BOTH);
        model = (__typeof__(model)){.mode = BOTH, .loaded = NOWHERE};
        for (int round = 0; round < 100; round++) {
            for (unsigned n = random_below(&seed, 40); n; n--)
                record(&seed);
            control(&seed);
            compare(roomy);
        }
    }
}

TEST(roomy_tables_match_the_model_exactly)
{
    run_model(true);
}

TEST(cramped_tables_account_for_every_count)
{
    run_model(false);
}
