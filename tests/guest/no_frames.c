/* x86 code as -fomit-frame-pointer makes it: the frame pointer's register holds a number. */
long kbench_extra(long n)
{
    __asm__ volatile("mov %k0, %%ebp; 1: dec %%ebp; jnz 1b" : : "r"(n) : "bp");
    return n;
}
