//! A PC's first serial port, and its reset.

use core::arch::asm;

pub const IO_APIC: usize = 0xfec0_0000;
pub const TIMER_INPUT_HZ: u32 = 1_193_182;
const UART: u16 = 0x3f8;

fn write_port(port: u16, value: u8) {
    unsafe { asm!("out dx, al", in("dx") port, in("al") value) }
}

fn read_port(port: u16) -> u8 {
    let value: u8;
    unsafe { asm!("in al, dx", in("dx") port, out("al") value) }
    value
}

pub extern "C" fn put(character: i32) {
    while read_port(UART + 5) & 0x20 == 0 {}
    write_port(UART, character as u8);
}

/// A reset, which ends QEMU.
pub fn power_off() -> ! {
    write_port(0x64, 0xfe);
    loop {
        core::hint::spin_loop();
    }
}
