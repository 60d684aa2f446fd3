/* What syscall_boot.S and syscall_kernel.c share. */
#define STEPS 100
#define USER_STACK_BYTES 4096
