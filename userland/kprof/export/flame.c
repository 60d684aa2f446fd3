/* The flame graph: the files in flame/ and the profile as JSON, joined into one page. */
#include <string.h>

#include "../base/json.h"
#include "../base/map.h"
#include "format.h"

#define TOTAL_DIGITS 15

#define EMBED(name, path)                                                                   \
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
    struct bills bills;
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
        PUSH(tree->nodes, (struct node){parent, .frame = frame});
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

static void add_stack(struct tree *tree, const struct analysis *analysis, const struct stack *stack)
{
    const char *process = task_name(analysis, stack);
    uint32_t functions = (uint32_t)analysis->functions.count;
    uint32_t node = process ? child_of(tree, 0, functions + process_index(tree, process)) : 0;

    for (uint32_t step = 0; step < stack->depth; step++)
        node = child_of(tree, node, stack_step(analysis, stack, step)->function);
    if (node && tree->nodes.items) {
        struct node *leaf = &tree->nodes.items[node - 1];

        leaf->self = add_counts(leaf->self, stack->amount);
        add_bills(&leaf->bills, stack->bills);
    }
}

static void put_function(struct json *json, const struct function *function)
{
    static const char *const realms[] = {
        [REALM_KERNEL] = "kernel", [REALM_USER] = "user", [REALM_MARKER] = "marker"};

    json_array(json, NULL);
    json_string(json, NULL, function->label);
    json_string(json, NULL, realms[function->realm]);
    json_count(json, NULL, function->image);
    json_address(json, NULL, function->address);
    json_bool(json, NULL, function->inlined);
    json_count(json, NULL, function->self);
    json_real(json, NULL, function->total, TOTAL_DIGITS);
    json_count(json, NULL, function->calls);
    json_count(json, NULL, function->recursive_calls);
    json_bool(json, NULL, function->is_hidden);
    json_end(json);
}

static void put_nodes(struct json *json, const struct tree *tree)
{
    json_array(json, "nodes");
    json_count(json, NULL, 0);
    json_count(json, NULL, NO_FUNCTION);
    json_count(json, NULL, 0);
    EACH (node, tree->nodes) {
        json_count(json, NULL, node->parent);
        json_count(json, NULL, node->frame);
        json_count(json, NULL, node->self);
    }
    json_end(json);
}

/* Two numbers for each node but the root. */
static void put_bills(struct json *json, const struct tree *tree)
{
    json_array(json, "bills");
    EACH (node, tree->nodes) {
        json_count(json, NULL, node->bills.count);
        json_count(json, NULL, node->bills.max);
    }
    json_end(json);
}

static void put_data(FILE *file, const struct analysis *analysis, const struct tree *tree)
{
    const struct measure *measure = analysis->shown->measure;
    struct json json = {file, .line_depth = 1, .is_for_viewer = true};

    json_object(&json, NULL);
    json_string(&json, "measure", is_cpu_time(measure) ? NULL : measure->name);
    json_string(&json, "unit", measure->unit);
    json_bool(&json, "timed", !measure->is_sampled);
    json_count(&json, "rate", amount_per_second(measure));
    json_count(&json, "cpus", analysis->profile->cpus);
    json_bool(&json, "hasStacks", analysis->shown->has_stacks);
    json_bool(&json, "isFiltered", is_filtered(analysis));
    json_array(&json, "notes");
    EACH (note, analysis->notes)
        json_string(&json, NULL, *note);
    json_end(&json);
    json_array(&json, "caveats");
    EACH (caveat, analysis->caveats)
        json_string(&json, NULL, *caveat);
    json_end(&json);
    json_array(&json, "images");
    for (uint32_t index = 0; index < analysis->profile->images.count; index++)
        json_string(&json, NULL, image_path(analysis, index));
    json_end(&json);
    json_array(&json, "processes");
    EACH (process, tree->processes)
        json_string(&json, NULL, *process);
    json_end(&json);
    json_array(&json, "functions");
    EACH (function, analysis->functions)
        put_function(&json, function);
    json_end(&json);
    put_nodes(&json, tree);
    if (shows_bills(analysis->shown))
        put_bills(&json, tree);
    json_end(&json);
}

/* Copies the page up to a placeholder, and returns what follows that. */
static const char *put_until(FILE *file, const char *page, const char *placeholder)
{
    const char *end = strstr(page, placeholder);

    fwrite(page, 1, (size_t)(end - page), file);
    return end + strlen(placeholder);
}

static const char *write_flame(FILE *file, const struct analysis *analysis,
                               struct export_options options)
{
    struct tree tree = {0};
    const char *page;

    (void)options;
    EACH (stack, analysis->shown->stacks)
        if (stack->amount || stack->bills.count)
            add_stack(&tree, analysis, stack);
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
    return NULL;
}

const struct format flame_format = {
    .name = "flame",
    .summary = "for a browser",
    .wants.stacks = true,
    .write = write_flame,
};
