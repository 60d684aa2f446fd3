#include "spans.h"

static int compare_spans(const void *a, const void *b)
{
    const struct span *left = a, *right = b;

    return left->start != right->start ? COMPARE(left->start, right->start)
                                       : COMPARE(right->item, left->item);
}

void spans_sort(span_list *spans)
{
    uint64_t reach = 0;

    SORT(*spans, compare_spans);
    EACH (span, *spans)
        span->reach = reach = span->end > reach ? span->end : reach;
}

static size_t count_begun(const span_list *spans, uint64_t address)
{
    size_t low = 0, high = spans->count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (spans->items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct span *spans_next(const span_list *spans, uint64_t address, const struct span *last)
{
    size_t index = last ? (size_t)(last - spans->items) : count_begun(spans, address);

    while (index-- > 0 && spans->items[index].reach > address)
        if (spans->items[index].end > address)
            return &spans->items[index];
    return NULL;
}
