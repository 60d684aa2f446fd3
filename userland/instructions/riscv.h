/* The encodings of RISC-V's calls. */
#ifndef INSTRUCTIONS_RISCV_H
#define INSTRUCTIONS_RISCV_H

#define OPCODE_AND_RD 0xfffu
#define JAL_RA 0x0efu
#define JALR_RA 0x0e7u
#define ALL_BUT_OFFSET 0xfffffu
#define JALR_RA_RA 0x080e7u
#define ALL_BUT_RS1 0xf07fu
#define C_JALR 0x9002u

#endif
