/* The user's QEMU. It keeps the terminal, and however it ends, kprof goes on. */
#ifndef EMULATOR_H
#define EMULATOR_H

#include "../../../qemu/plugin/tables.h"
#include "record.h"

/* Returns false, after saying why, for a command line on which no plugin can work. */
bool can_record(char *const *qemu);

/* `descriptor` is that of the tables. Returns false after saying why, or else QEMU's wait status.
 */
bool run_qemu(const struct record_options *options, const struct tables *tables, int descriptor,
              int *status);

#endif
