/* What the core knows of riscv64. arch/arch.h explains each name. */
#ifndef KPROF_RISCV64_CPU_H
#define KPROF_RISCV64_CPU_H

#include "../riscv/cpu.h"

#if KPROF_MACHINE_HARTS
/*
 * Machine mode has no paging, so it reads the kernel's tables itself: those of Sv39, Sv48 or Sv57.
 * Returns 0 for an address that is not mapped, or that is a device's by Svpbmt.
 */
static __attribute__((__unused__)) KPROF_UNTRACED uintfptr_t kprof_physical(uintfptr_t satp,
                                                                            uintfptr_t address)
{
    uintfptr_t page = satp << 20 >> 8, entry;

    if (satp >> 60 == 0)
        return address;
    for (unsigned shift = 30 + 9 * (unsigned)((satp >> 60) - 8); shift >= 12; shift -= 9) {
        entry = ((const volatile uintfptr_t *)page)[address >> shift & 511];
        page = entry << 10 >> 20 << 12;
        if (!(entry & 1) || entry >> 62 & 1)
            return 0;
        if (entry & 0xe) {
            uintfptr_t within = ((uintfptr_t)1 << (entry >> 63 ? 16 : shift)) - 1; /* Svnapot */

            return (page & ~within) | (address & within);
        }
    }
    return 0;
}

/* A trampoline runs at a second address, which only its page tells from the text's. */
static __attribute__((__unused__)) KPROF_UNTRACED uintfptr_t kprof_physical_code(uintfptr_t satp,
                                                                                 uintfptr_t address)
{
    uintfptr_t physical = address ? kprof_physical(satp, address) : 0;

    return physical ? physical : address;
}

#define KPROF_ARCH_READABLE(registers, address) kprof_physical((registers)->page_table, address)
#define KPROF_ARCH_RETURN_ADDRESS(registers, word) \
    kprof_physical_code((registers)->page_table, word)
#endif

#endif
