#include "choice.h"

#include "../../profile/dump/dump.h"
#include "../base/text.h"

void narrow_to_dump(struct dump_source *source, const struct found_dump *dump)
{
    source->start = dump->offset;
    source->length = dump->length;
    source->lost_lines = dump->lost_lines;
}

enum read_result try_reading(struct dump_source source, const struct found_dump *dump)
{
    struct profile profile = {0};
    char *problem = NULL;
    enum read_result result;

    narrow_to_dump(&source, dump);
    result = profile_read_source(&profile, &source, &problem);
    free(problem);
    profile_free(&profile);
    return result;
}

/* Returns the index of the last complete one, or else of the longest that can be read. */
static size_t find_best(const struct input_file *input, const found_dumps *dumps)
{
    size_t count = dumps->count, best = count - 1;
    uint64_t most = 0;

    for (size_t index = count; index--;) {
        const struct found_dump *dump = &dumps->items[index];
        enum read_result result =
            dump->is_out_of_range ? READ_FAILED : try_reading(input->source, dump);

        /* An older dump must not stand in for one that is whole, but not for us to read. */
        if (result == READ_REFUSED) {
            warn("%s holds %zu dumps; trying number %zu; --dump N picks another", input->path,
                 count, index + 1);
            return index;
        }
        if (result == READ_COMPLETE) {
            warn("%s holds %zu dumps; using number %zu, the last complete one%s; --dump N picks "
                 "another",
                 input->path, count, index + 1,
                 index + 1 == count      ? ""
                 : input->range.is_given ? " with that range"
                                         : " (what follows is damaged)");
            return index;
        }
        if (result == READ_DAMAGED && dump->length > most) {
            best = index;
            most = dump->length;
        }
    }
    warn("%s holds %zu dumps, and none is complete; using number %zu, of which most is left; "
         "--dump N picks another",
         input->path, count, best + 1);
    return best;
}

char *choose_dump(struct input_file *input, const found_dumps *dumps, size_t wanted)
{
    size_t index = wanted ? wanted - 1 : 0;

    if (dumps->count > DUMPS_MAX)
        return format_text("it holds more than %d dumps, the limit; cut out the part that you want",
                           DUMPS_MAX);
    if (input->lists_dumps) {
        EACH (dump, *dumps)
            PUSH(input->dumps, *dump);
        return NULL;
    }
    if (wanted > dumps->count)
        return format_text("there is no dump %zu: it holds only %zu", wanted, dumps->count);
    if (!wanted && dumps->count > 1)
        index = find_best(input, dumps);
    if (dumps->items[index].is_out_of_range)
        return format_text(NOTHING_IN_RANGE, index + 1);
    narrow_to_dump(&input->source, &dumps->items[index]);
    return NULL;
}
