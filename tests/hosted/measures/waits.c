/* What comes of switches, interrupts and masking: offcpu, runq, irqoff and the names of traps. */
#include "billing.h"

static void pass(uint64_t cycles, unsigned next)
{
    now += cycles;
    kprof_thread_switch(next);
}

TEST(blocked_and_ready_time_go_to_the_object_and_preemption_to_none)
{
    prepare();
    begin_measures("runq");
    pass(0, 1);
    kprof_thread_block(1, 0x100);
    pass(1, 2);
    now += 30;
    kprof_thread_wake(1);
    kprof_thread_wake(1);
    kprof_thread_wake(3);
    pass(400, 1);
    kprof_thread_exit();
    pass(5000, 2);
    pass(60000, 2);
    pass(0, 1);
    read_back();
    assert_billed("offcpu", ANY_KEY, 1, 30, 30);
    assert_billed("runq", 0x100, 1, 400, 400);
    assert_billed("runq", 0, 1, 5000, 5000);
}

TEST(a_wait_is_all_offcpu_without_a_wake_and_none_is_runq_without_a_switch)
{
    prepare();
    begin_measures("offcpu");
    kprof_thread_block(1, 0x100);
    pass(1, 0);
    pass(70, 1);
    kprof_thread_block(1, 0x200);
    now += 3;
    kprof_thread_wake(1);
    pass(100, 1);
    read_back();
    assert_billed("offcpu", 0x100, 1, 70, 70);
    assert_billed("offcpu", 0x200, 1, 3, 3);
    assert_billed("runq", ANY_KEY, 0, 0, 0);
}

TEST(what_began_before_a_stop_or_a_reset_is_not_billed)
{
    prepare();
    config.quiesce = always_quiet;
    begin_measures("offcpu,irqoff,lock");
    for (int resets = 0; resets < 2; resets++) {
        kprof_u64 span = kprof_lock_wait();

        kprof_thread_block(1, 0x100);
        pass(1, 0);
        kprof_irq_off();
        assert_ok(resets ? kprof_reset() : kprof_stop());
        assert_ok(kprof_start(KPROF_MEASURES));
        kprof_lock_acquired(span, 0x200);
        kprof_irq_on();
        kprof_thread_wake(1);
        pass(70, 1);
        assert_int_equal(status_now().bills, 0);
    }
}

TEST(threads_beyond_the_table_are_counted_and_slots_come_back)
{
    prepare();
    config.wait_slots = 4;
    begin_measures("offcpu");
    for (unsigned round = 0; round < 3; round++) {
        for (unsigned thread = 1; thread <= 4 + (round == 0); thread++) {
            kprof_thread_block(thread + 10 * round, 1);
            kprof_thread_exit();
        }
        for (unsigned thread = 1; thread <= 5; thread++) {
            pass(0, thread + 10 * round);
            kprof_thread_exit();
        }
    }
    read_back();
    assert_int_equal(billed("offcpu", 1).bills.count, 12);
    assert_int_equal(counted(KPROF_WAITS_DROPPED), 1);
}

TEST(a_wait_with_no_record_is_one_loss_and_no_preemption)
{
    prepare();
    config.wait_slots = 1;
    begin_measures("offcpu");
    kprof_thread_block(1, 0x100);
    pass(0, 2);
    kprof_thread_block(2, 0x200);
    pass(9, 1);
    kprof_thread_exit();
    pass(1000, 2);
    read_back();
    assert_billed("runq", ANY_KEY, 0, 0, 0);
    assert_int_equal(counted(KPROF_WAITS_DROPPED), 1);
}

static unsigned thread_one(void)
{
    return 1;
}

TEST(a_sleep_that_began_just_before_the_start_is_no_wait_to_run)
{
    prepare();
    config.current_thread = thread_one;
    begin_measures("offcpu");
    pass(0, 2);
    now += 9000;
    kprof_thread_wake(1);
    pass(10, 1);
    now += 400;
    kprof_thread_wake(2);
    pass(5, 2);
    read_back();
    assert_billed("runq", 0, 2, 415, 405);
}

TEST(a_forgotten_thread_leaves_no_wait_to_the_next_with_its_number)
{
    prepare();
    begin_measures("offcpu");
    kprof_thread_block(1, 0x100);
    pass(0, 0);
    kprof_thread_forget(1);
    kprof_thread_wake(1);
    pass(60000, 1);
    assert_int_equal(status_now().bills, 0);
}

TEST(waits_are_not_mixed_up_between_cpus_that_share_a_table)
{
    prepare();
    begin_measures("irqoff");
    kprof_irq_off();
    this_cpu = 1;
    kprof_irq_on();
    read_back();
    assert_billed("irqoff", 0, 0, 0, 0);
    assert_int_equal(counted(KPROF_BILLS_BAD_CPU), 1);

    fixture_set_up(NULL);
    prepare();
    config.cpus = 2;
    config.sample_slots = config.arc_slots = 8;
    config.current_cpu = NULL;
    begin_measures("lock");
    assert_int_equal(kprof_choose_measures("runq"), KPROF_ENOTSUP);
    assert_int_equal(kprof_choose_measures("irqoff"), KPROF_ENOTSUP);
}

TEST(a_masked_stretch_with_no_end_is_a_loss_and_not_a_long_one)
{
    prepare();
    begin_measures("irqoff");
    kprof_irq_on();
    kprof_irq_off();
    now += 1000000;
    kprof_irq_off();
    now += 12;
    kprof_irq_on();
    kprof_irq_on();
    read_back();
    assert_billed("irqoff", 0, 1, 12, 12);
    assert_int_equal(counted(KPROF_MASKINGS_UNENDED), 1);
}

TEST(names_of_traps_outlast_a_reset_and_are_no_marks_labels)
{
    configure_events();
    config.empty_function = NULL;
    config.label_slots = 2;
    config.quiesce = always_quiet;
    begin(KPROF_TRACE);
    assert_int_equal(kprof_start(KPROF_TIMING), KPROF_ENOEXIT);
    assert_int_equal(kprof_trap_name(KPROF_INTERRUPT, 1, NULL), KPROF_EINVAL);
    assert_ok(kprof_trap_name(KPROF_INTERRUPT, 24, "first"));
    assert_ok(kprof_trap_name(KPROF_INTERRUPT, 24, "uart"));
    assert_ok(kprof_reset());
    kprof_mark("uart", 1);
    assert_int_equal(kprof_trap_name(KPROF_TRAP, 24, "other"), KPROF_ESPACE);
    read_trace(0);
    assert_int_equal(profile.recordings.items->labels.count, 2);
    assert_int_equal(profile.recordings.items->labels.items[0].number,
                     KPROF_TRAP_LABEL(KPROF_INTERRUPT, 24));
    EACH (label, profile.recordings.items->labels)
        assert_string_equal(label->text, "uart");
    assert_int_equal(count_events(EVENT_MARK), 1);
}
