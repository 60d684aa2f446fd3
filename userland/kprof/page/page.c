#include "page.h"

#include <math.h>
#include <string.h>

#include "calls.h"
#include "spans.h"

#define EMBED(name, path) \
    __asm__(".pushsection .rodata\n" #name ":\n.incbin \"" path "\"\n.byte 0\n.popsection")

EMBED(page_html, "userland/kprof/page/page.html");
EMBED(page_css, "userland/kprof/page/page.css");
EMBED(page_js, "build/host/page.js");
__attribute__((visibility("hidden"))) extern const char page_html[], page_css[], page_js[];

struct page {
    bool has_source;
    struct json json;
    char *text; /* of that */
    size_t text_bytes;
    struct bulk bulk;
    struct listings listings;
};

struct page *page_open(bool has_source)
{
    struct page *page = allocate(1, sizeof *page);

    page->has_source = has_source;
    page->json = (struct json){open_memstream(&page->text, &page->text_bytes), .line_depth = 3,
                               .is_for_viewer = true};
    json_object(&page->json, NULL);
    json_array(&page->json, "sheets");
    return page;
}

static void put_texts(struct json *json, const char *key, char *const *texts, size_t count)
{
    json_array(json, key);
    for (size_t index = 0; index < count; index++)
        json_string(json, NULL, texts[index]);
    json_end(json);
}

static void put_kernel(struct json *json, const struct analysis *analysis)
{
    const struct image *kernel = &analysis->profile->images.items[KERNEL_IMAGE];
    char build_id[2 * KPROF_BUILD_ID_MAX + 1] = "";

    for (size_t byte = 0; byte < kernel->build_id_bytes; byte++)
        snprintf(&build_id[2 * byte], 3, "%02x", kernel->build_id[byte]);
    json_string(json, "kernel", without_folder(image_path(analysis, KERNEL_IMAGE)));
    json_string(json, "buildId", build_id);
    json_count(json, "cpus", analysis->profile->cpus);
}

static void put_measure(struct json *json, const struct analysis *analysis)
{
    const struct measure *measure = analysis->shown->measure;

    json_string(json, "measure", measure->name);
    json_string(json, "unit", measure->unit);
    json_string(json, "keyName", measure->key);
    json_count(json, "rate", amount_per_second(measure));
    json_bool(json, "isCpuTime", is_cpu_time(measure));
    json_bool(json, "isSampled", measure->is_sampled);
    json_bool(json, "isBilled", measure->is_billed);
    json_bool(json, "isByFunction", measure->is_by_function || is_from_trace(measure));
    json_bool(json, "hasStacks", analysis->shown->has_stacks);
    json_bool(json, "hasThreadTotals", !is_from_trace(measure) && analysis->shown->by_task.count);
    json_bool(json, "isFiltered", is_filtered(analysis));
    put_texts(json, "notes", analysis->notes.items, analysis->notes.count);
    put_texts(json, "caveats", analysis->caveats.items, analysis->caveats.count);
}

static void put_slices(struct json *json, const struct slicing *slicing)
{
    json_array(json, "sliceBounds");
    EACH (bound, slicing->bounds)
        json_real(json, NULL,
                  round((double)(int64_t)(*bound - slicing->origin) * NANOSECOND_HZ /
                        (double)slicing->cycles_hz),
                  17);
    json_end(json);
}

static const char *put_side(struct page *page, struct frames *frames, const struct page_side *side,
                            bool is_compared)
{
    const struct analysis *analysis = side->analysis;
    uint32_t *function_frames = add_functions(frames, analysis);
    struct ledger ledger = {analysis, frames, function_frames, &page->listings,
                            .is_compared = is_compared};
    bool is_traced = is_from_trace(analysis->shown->measure);
    struct json *json = &page->json;
    const char *problem = NULL;

    json_object(json, NULL);
    json_string(json, "profile", side->name);
    put_kernel(json, analysis);
    put_measure(json, analysis);
    if (is_traced)
        problem = enter_trace(&ledger, json, &page->bulk);
    else
        enter_stacks(&ledger);
    if (!is_traced && !is_compared && analysis->profile->slicing.bounds.count)
        put_slices(json, &analysis->profile->slicing);
    put_ledger(json, &page->bulk, &ledger, is_traced);
    put_calls(json, &page->bulk, &ledger);
    json_end(json);
    ledger_free(&ledger);
    free(function_frames);
    return problem;
}

const char *page_add_sheet(struct page *page, const struct page_side *sides, size_t count,
                           bool has_common_unit)
{
    struct frames frames = {0};
    const char *problem = NULL;

    json_object(&page->json, NULL);
    json_bool(&page->json, "hasCommonUnit", has_common_unit);
    json_array(&page->json, "sides");
    for (size_t index = 0; !problem && index < count; index++)
        problem = put_side(page, &frames, &sides[index], count > 1);
    json_end(&page->json);
    put_frames(&page->json, &frames);
    json_end(&page->json);
    frames_free(&frames);
    return problem;
}

/* Copies the page up to a placeholder, and returns what follows that. */
static const char *put_until(FILE *file, const char *html, const char *placeholder)
{
    const char *end = strstr(html, placeholder);

    fwrite(html, 1, (size_t)(end - html), file);
    return end + strlen(placeholder);
}

const char *page_write(FILE *file, struct page *page)
{
    const char *html, *problem;

    json_end(&page->json);
    if (page->has_source) {
        put_listings(&page->listings, &page->bulk);
        bulk_place(&page->bulk, &page->json, "code");
    }
    json_end(&page->json);
    fflush(page->json.file);
    html = put_until(file, page_html, "/* page.css */");
    fputs(page_css, file);
    html = put_until(file, html, "/* profile */");
    fwrite(page->text, 1, page->text_bytes, file);
    html = put_until(file, html, "/* bulk */");
    problem = bulk_write(file, &page->bulk);
    html = put_until(file, html, "/* page.js */");
    fputs(page_js, file);
    fputs(html, file);
    return problem;
}

void page_close(struct page *page)
{
    fclose(page->json.file);
    free(page->text);
    free(page->bulk.bytes.items);
    listings_free(&page->listings);
    free(page);
}
