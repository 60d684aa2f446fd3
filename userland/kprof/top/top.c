#include "top.h"

#include "../base/text.h"
#include "page.h"
#include "screen.h"

/* With --once, a pipe or a device is read for so long, in which a stream describes all, or until it
 * is quiet. */
#define LISTEN_SECONDS 5
#define QUIET_MS 1000

static void read_what_is_there(struct feed *feed)
{
    double end = seconds_now() + LISTEN_SECONDS;

    while (!feed->has_arena && (feed->is_regular || seconds_now() < end))
        if (!feed_read(feed, QUIET_MS) && (feed->has_ended || feed->bytes_read))
            break;
    console_finish(&feed->console);
    feed->console.is_open = false;
}

static bool print_once(struct feed *feed, const struct top_options *options, enum listing listing,
                       struct inputs *inputs)
{
    struct figures figures = {0};
    struct moment moment;
    char *problem;
    bool ok;

    read_what_is_there(feed);
    problem = feed_moment(feed, options->seconds, &moment);
    if (problem)
        warn("%s: %s", options->source, problem);
    ok = !problem && work_out_figures(&figures, &moment, options->measure, true, options, inputs);
    if (ok && listing == LIST_KEYS && !figures.measure.key[0]) {
        warn("the measure %s has no keys", figures.measure.name);
        ok = false;
    }
    if (ok) {
        struct page page = lay_out_page(&figures, listing, NULL, SIZE_MAX);

        EACH (line, page.head)
            puts(*line);
        for (size_t row = 0; row < page.rows.count && row < options->rows; row++)
            puts(page.rows.items[row]);
        page_free(&page);
    }
    figures_free(&figures);
    moment_free(&moment);
    free(problem);
    return ok;
}

bool run_top(const struct top_options *options, struct inputs *inputs)
{
    enum listing listing = options->by_key      ? LIST_KEYS
                           : options->by_thread ? LIST_THREADS
                                                : LIST_FUNCTIONS;
    struct feed feed;
    char *problem = feed_open(&feed, options->source, options->baud);
    bool ok =
        !problem && (options->once ? print_once : watch_feed)(&feed, options, listing, inputs);

    if (problem)
        warn("%s: %s", options->source, problem);
    free(problem);
    feed_close(&feed);
    return ok;
}
