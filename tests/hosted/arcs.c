#include "fixture.h"

#define USER (TEXT + 0x100)
#define BTRAP (TEXT + 0x200)
#define BINTR (TEXT + 0x300)
#define EINTR_MARKER (TEXT + 0x400)
#define CALLER (TEXT + 0x1000)
#define CALLEE (TEXT + 0x2000)

static void begin_with_markers(void)
{
    config.user = USER;
    config.btrap = BTRAP;
    config.bintr = BINTR;
    config.eintr = EINTR_MARKER;
    config.user_start = 0x1000;
    config.user_end = 0x2000;
    begin(KPROF_ARCS);
}

TEST(each_pair_of_site_and_callee_has_its_own_count)
{
    begin(KPROF_ARCS);
    for (unsigned n = 0; n < 100; n++)
        call_times(n + 1, CALLER + n / 10, CALLEE + n % 10);
    read_back();
    for (unsigned n = 0; n < 100; n++)
        assert_int_equal(calls_at(CALLER + n / 10, CALLEE + n % 10), n + 1);
    assert_int_equal(profile.arcs.count, 100);
}

TEST(calls_made_by_stubs_come_from_the_marker_above)
{
    begin_with_markers();
    call_times(1, USER + 8, CALLEE);
    call_times(2, BTRAP + 8, CALLEE);
    call_times(4, BINTR + 8, CALLEE);
    /* A stub's last instruction returns to the next marker. */
    call_times(8, EINTR_MARKER, CALLEE);
    call_times(16, EINTR_MARKER + 8, CALLEE);
    call_times(32, USER, CALLEE);
    read_back();
    assert_int_equal(calls_from(KPROF_FROM_USER, CALLEE), 1);
    assert_int_equal(calls_from(KPROF_FROM_TRAP, CALLEE), 2);
    assert_int_equal(calls_from(KPROF_FROM_INTERRUPT, CALLEE), 12);
    assert_int_equal(calls_from(KPROF_FROM_SITE, CALLEE), 48);
}

TEST(entries_into_stubs_never_come_from_the_interrupted_code)
{
    begin_with_markers();
    for (unsigned n = 0; n < 50; n++) {
        call(CALLER + n, USER + 8);
        call(CALLER + n, BTRAP + 8);
        call(0x1000 + n, BINTR + 8);
    }
    read_back();
    assert_int_equal(calls_from(KPROF_FROM_USER, USER + 8), 50);
    assert_int_equal(calls_from(KPROF_FROM_TRAP, BTRAP + 8), 50);
    assert_int_equal(calls_from(KPROF_FROM_INTERRUPT, BINTR + 8), 50);
    assert_int_equal(status_now().arc_slots_used, 3);
}

TEST(stray_sites_come_from_user_or_unknown)
{
    begin_with_markers();
    call_times(1, 0x1000, CALLEE);
    call_times(2, 0x1fff, CALLEE);
    call_times(4, 0x2000, CALLEE);
    call_times(8, 0, CALLEE);
    read_back();
    assert_int_equal(calls_from(KPROF_FROM_USER, CALLEE), 3);
    assert_int_equal(calls_from(KPROF_FROM_UNKNOWN, CALLEE), 12);
}

TEST(call_that_ends_the_text_keeps_its_site)
{
    begin(KPROF_ARCS);
    call(TEXT + TEXT_BYTES, CALLEE);
    read_back();
    assert_int_equal(calls_at(TEXT + TEXT_BYTES, CALLEE), 1);
}

TEST(callees_in_no_image_count_as_outside)
{
    begin(KPROF_ARCS);
    call_times(3, CALLER, MODULE + 8);
    read_back();
    assert_int_equal(counted(KPROF_CALLS_OUTSIDE), 3);
    assert_int_equal(profile.arcs.count, 0);
}

static void offer_100_arcs_to_16_slots(void)
{
    config.arc_slots = 16;
    begin(BOTH);
    for (unsigned n = 0; n < 300; n++)
        call(CALLER + n % 100 * 5, CALLEE);
}

TEST(full_table_keeps_counting_its_arcs_and_reports_the_rest)
{
    offer_100_arcs_to_16_slots();
    profclock(1, 0, TEXT);
    read_back();
    assert_int_equal(profile.arcs.count, 16);
    EACH (arc, profile.arcs)
        assert_int_equal(arc->calls, 3);
    assert_int_equal(counted(KPROF_CALLS_DROPPED), 84 * 3);
    assert_int_equal(ticks_at(TEXT), 1);
}

TEST(reset_frees_slots_once_the_port_says_that_all_is_quiet)
{
    config.quiesce = always_quiet;
    offer_100_arcs_to_16_slots();
    profclock(1, 0, TEXT);
    assert_ok(kprof_reset());
    assert_int_equal(status_now().arc_slots_used + status_now().sample_slots_used, 0);
    call(CALLER, CALLEE + 64);
    read_back();
    assert_int_equal(calls_at(CALLER, CALLEE + 64), 1);
    assert_int_equal(all_calls(), 1);
}

static void assert_reset_keeps_keys(void)
{
    offer_100_arcs_to_16_slots();
    assert_ok(kprof_reset());
    call(CALLER, CALLEE);
    call(CALLER, CALLEE + 64);
    read_back();
    assert_int_equal(calls_at(CALLER, CALLEE), 1);
    assert_int_equal(all_calls(), 1);
    assert_int_equal(counted(KPROF_CALLS_DROPPED), 1);
}

TEST(reset_keeps_keys_without_a_quiesce_callback)
{
    assert_reset_keeps_keys();
}

static int unsure(void)
{
    assert_int_equal(kprof_hook.gate, KPROF_GATE_OFF);
    return 0;
}

TEST(reset_keeps_keys_when_the_port_is_unsure)
{
    config.quiesce = unsure;
    assert_reset_keeps_keys();
}
