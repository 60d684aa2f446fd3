//! From boot to a profile on the serial port, for amd64. The only C in it is kprof.c.
#![no_std]

mod kprof;
mod pc;
mod workload;

use core::ptr::{addr_of, addr_of_mut};
use kprof::*;

const TIMER_HZ: u32 = 10_000;
const ARENA_BYTES: usize = 512 * 1024;
static mut ARENA: [u64; ARENA_BYTES / 8] = [0; ARENA_BYTES / 8];

// From the linker script and boot.S.
extern "C" {
    static text_start: u8;
    static text_end: u8;
    static stack_end: u8;
    static bintr: u8;
    static eintr: u8;
}

#[no_mangle]
unsafe extern "C" fn timer_interrupt(pc: usize, sp: usize, fp: usize) {
    kprof_pit_arm(kprof_jitter(pc::TIMER_INPUT_HZ / TIMER_HZ));
    kprof_sample_stack(0, pc, sp, fp, 0, addr_of!(stack_end) as usize);
}

#[no_mangle]
unsafe extern "C" fn example_main() {
    let rate_hz = kprof_pit_start_nmi(pc::IO_APIC, 2, TIMER_HZ);

    kprof_configure(b"bintr\0".as_ptr(), addr_of!(bintr) as u64);
    kprof_configure(b"eintr\0".as_ptr(), addr_of!(eintr) as u64);
    kprof_init_scalars(
        addr_of_mut!(ARENA).cast(),
        ARENA_BYTES,
        addr_of!(text_start) as usize,
        addr_of!(text_end) as usize,
        rate_hz,
    );
    kprof_start(SAMPLES | STACKS);
    workload::run();
    kprof_stop();
    kprof_print(pc::put);
    pc::power_off();
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    pc::power_off()
}
