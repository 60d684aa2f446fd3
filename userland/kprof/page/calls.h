/* What a page knows only of a whole profile: calls, the totals that rest on them, and blocks. */
#ifndef PAGE_CALLS_H
#define PAGE_CALLS_H

#include "ledger.h"

/* It also claims a listing for each function, by its shares. */
void put_calls(struct json *json, struct bulk *bulk, const struct ledger *ledger);

#endif
