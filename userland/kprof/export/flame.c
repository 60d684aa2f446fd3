/* The flame graph: the files in flame/ and the profile as JSON, joined into one page. */
#include <inttypes.h>
#include <string.h>

#include "../base/map.h"
#include "../base/text.h"
#include "writers.h"

#define EMBED(name, path)                                                            \
    __asm__(".pushsection .rodata\n" #name ":\n.incbin \"userland/kprof/export/flame/" path \
            "\"\n.byte 0\n.popsection")

EMBED(flame_html, "page.html");
EMBED(flame_css, "page.css");
EMBED(flame_js, "page.js");
__attribute__((visibility("hidden"))) extern const char flame_html[], flame_css[], flame_js[];

/* Frames are the functions, then the processes. Node 0 is the root, which is not stored. */
struct node {
    uint32_t parent, frame;
    uint64_t self;
};

struct tree {
    VECTOR(struct node) nodes;
    VECTOR(const char *) processes;
    struct map children, process_indexes;
};

static uint32_t child_of(struct tree *tree, uint32_t parent, uint32_t frame)
{
    uint32_t *child = map_at(&tree->children, parent, frame);

    if (*child == MAP_ABSENT) {
        PUSH(tree->nodes, (struct node){parent, frame, 0});
        *child = (uint32_t)tree->nodes.count;
    }
    return *child;
}

static uint32_t process_index(struct tree *tree, const char *name)
{
    uint32_t *index = map_at_text(&tree->process_indexes, name, 0);

    if (*index == MAP_ABSENT) {
        *index = (uint32_t)tree->processes.count;
        PUSH(tree->processes, name);
    }
    return *index;
}

static void add_trace(struct tree *tree, const struct analysis *analysis, const struct trace *trace)
{
    const char *process = process_name(analysis, trace->process);
    uint32_t functions = (uint32_t)analysis->functions.count;
    uint32_t node = process ? child_of(tree, 0, functions + process_index(tree, process)) : 0;

    for (uint32_t step = 0; step < trace->depth; step++)
        node = child_of(tree, node, trace_step(analysis, trace, step)->function);
    if (node && tree->nodes.items)
        tree->nodes.items[node - 1].self =
            add_counts(tree->nodes.items[node - 1].self, trace->ticks);
}

/* A browser would hide control characters, so they are spelled out as in the other outputs. */
static void put_text(FILE *file, const char *text)
{
    char *clean = printable(text ? text : "", "");

    put_json_string(file, clean);
    free(clean);
}

static const char *separator(size_t index)
{
    return index ? "," : "";
}

/* The address is text because a JavaScript number holds only 53 bits. */
static void put_function(FILE *file, const struct function *function)
{
    static const char *const realms[] = {
        [REALM_KERNEL] = "kernel", [REALM_USER] = "user", [REALM_MARKER] = "marker"};

    fputs("\n[", file);
    put_text(file, function->name);
    fprintf(file, ",\"%s\",%" PRIu32 ",\"%" PRIx64 "\",%d,", realms[function->realm],
            function->image, function->address, function->inlined);
    fprintf(file, "%" PRIu64 ",%.2f,%" PRIu64 ",%" PRIu64 "]", function->self, function->total,
            function->calls, function->recursive_calls);
}

static void put_data(FILE *file, const struct analysis *analysis, const struct tree *tree)
{
    const struct profile *profile = analysis->profile;

    fprintf(file, "{\"timed\":%s,", profile->is_timed ? "true" : "false");
    fprintf(file, "\"rate\":%" PRIu32 ",\"cpus\":%" PRIu32 ",\"hasStacks\":%s,\n\"notes\":[",
            profile->rate_hz, profile->cpus, analysis->has_stacks ? "true" : "false");
    for (size_t index = 0; index < analysis->notes.count; index++) {
        fputs(separator(index), file);
        put_text(file, analysis->notes.items[index]);
    }
    fputs("],\n\"images\":[", file);
    for (uint32_t index = 0; index < profile->images.count; index++) {
        fputs(separator(index), file);
        put_text(file, image_path(analysis, index));
    }
    fputs("],\n\"processes\":[", file);
    for (size_t index = 0; index < tree->processes.count; index++) {
        fputs(separator(index), file);
        put_text(file, tree->processes.items[index]);
    }
    fputs("],\n\"functions\":[", file);
    for (size_t index = 0; index < analysis->functions.count; index++) {
        fputs(separator(index), file);
        put_function(file, &analysis->functions.items[index]);
    }
    fputs("],\n\"nodes\":[0,-1,0", file);
    EACH (node, tree->nodes)
        fprintf(file, ",%" PRIu32 ",%" PRIu32 ",%" PRIu64, node->parent, node->frame, node->self);
    fputs("]}", file);
}

/* Copies the page up to a placeholder, and returns what follows that. */
static const char *put_until(FILE *file, const char *page, const char *placeholder)
{
    const char *end = strstr(page, placeholder);

    fwrite(page, 1, (size_t)(end - page), file);
    return end + strlen(placeholder);
}

void write_flame(FILE *file, const struct analysis *analysis)
{
    struct tree tree = {0};
    const char *page;

    EACH (trace, analysis->traces)
        if (trace->ticks)
            add_trace(&tree, analysis, trace);
    page = put_until(file, flame_html, "/* page.css */");
    fputs(flame_css, file);
    page = put_until(file, page, "/* profile */");
    put_data(file, analysis, &tree);
    page = put_until(file, page, "/* page.js */");
    fputs(flame_js, file);
    fputs(page, file);

    free(tree.nodes.items);
    free(tree.processes.items);
    map_free(&tree.children);
    map_free(&tree.process_indexes);
}
