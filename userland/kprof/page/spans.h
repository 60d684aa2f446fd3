/* A trace in a ledger: an entry for each stretch in which a thread ran, or waited, in one call. */
#ifndef SPANS_H
#define SPANS_H

#include "ledger.h"

/* Fills the ledger, and writes what else the timeline needs. Returns null, or why it cannot. */
const char *enter_trace(struct ledger *ledger, struct json *json, struct bulk *bulk);

#endif
