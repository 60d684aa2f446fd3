/* QEMU's virt, in machine mode. */
#include "function.inc"

    .section .text.boot, "ax"
FUNCTION boot
    lla sp, stack_end
    li s0, 0
    call port_main
    li t0, 0x100000 /* the finisher, which ends QEMU */
    li t1, 0x5555
    sw t1, (t0)
1:  j 1b

FUNCTION board_put
    li t0, 0x10000000
    sb a0, (t0)
    ret

FUNCTION board_set_cpu_area
    mv tp, a0
    ret
