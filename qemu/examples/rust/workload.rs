//! 70% of the time is seventy's and 30% thirty's.

use core::arch::asm;

#[inline(always)]
fn burn(rounds: u32) {
    for _ in 0..rounds {
        unsafe { asm!("nop; nop; nop; nop; nop; nop; nop; nop") }
    }
}

#[inline(never)]
fn seventy() {
    burn(210_000);
}

#[inline(never)]
fn thirty() {
    burn(90_000);
}

#[inline(never)]
pub fn run() {
    for _ in 0..100 {
        seventy();
        thirty();
    }
}
