/*
 * A slot is a word of the guest's memory that holds a return address or a trap's registers. We keep
 * the context in which it was stored, and go back to that context when it is loaded. So thread
 * switches and longjmp need no knowledge of the kernel. Slots go by physical address, as processes
 * may have their stacks at one virtual address.
 */
#ifndef SLOTS_H
#define SLOTS_H

#include "state.h"

/* What an instruction does with such a word. */
enum slot_use {
    SLOT_UNUSED,
    SLOT_CALL,       /* x86's call stores it */
    SLOT_SAVE,       /* from the link register */
    SLOT_LOAD_FIRST, /* of the words that it loads */
    SLOT_LOAD_LAST,
    SLOT_SAVE_REGISTERS, /* these two matter only in a handler's own code */
    SLOT_LOAD_REGISTERS,
    SLOT_LOAD_FRAME /* x86's iret */
};

void watch_slots(struct qemu_instruction *instruction, enum slot_use use,
                 struct block_of_code *block);

#endif
