//! The calls of kprof that this kernel uses. Each takes only numbers and pointers.

pub const SAMPLES: u32 = 1;
pub const STACKS: u32 = 4;

extern "C" {
    pub fn kprof_configure(field: *const u8, value: u64) -> i32;
    pub fn kprof_init_scalars(
        arena: *mut u64,
        arena_bytes: usize,
        text_start: usize,
        text_end: usize,
        rate_hz: u32,
    ) -> i32;
    pub fn kprof_start(mode: u32) -> i32;
    pub fn kprof_stop() -> i32;
    pub fn kprof_print(put: extern "C" fn(i32)) -> i32;
    pub fn kprof_sample_stack(user: i32, pc: usize, sp: usize, fp: usize, link: usize, end: usize);
    pub fn kprof_jitter(period: u32) -> u32;

    // The driver for a PC's timer.
    pub fn kprof_pit_start_nmi(io_apic: usize, pin: u32, hz: u32) -> u32;
    pub fn kprof_pit_arm(counts: u32);
}
