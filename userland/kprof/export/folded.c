/* Folded stacks, as flamegraph.pl reads them: "outer;inner amount", once for each stack. */
#include <inttypes.h>
#include <string.h>

#include "../base/map.h"
#include "../base/text.h"
#include "format.h"

struct node {
    uint32_t parent; /* MAP_ABSENT for a root */
    const char *name;
    uint64_t amount;
};

/* Keyed by label, which is all that the format has of a function. */
struct tree {
    VECTOR(struct node) nodes;
    struct map children;
};

static uint32_t child_named(struct tree *tree, uint32_t parent, const char *name)
{
    uint32_t *child = map_at_text(&tree->children, name, parent);

    if (*child == MAP_ABSENT) {
        *child = (uint32_t)tree->nodes.count;
        PUSH(tree->nodes, (struct node){parent, name, 0});
    }
    return *child;
}

/* Readers would take the 2 of "name 2" for a count. */
static bool ends_like_a_count(const char *name)
{
    const char *space = strrchr(name, ' ');

    return space && space[1 + strspn(space + 1, "0123456789.")] == '\0';
}

static void put_stack(FILE *file, const struct tree *tree, const struct node *node)
{
    VECTOR(const char *) names = {0};

    PUSH(names, node->name);
    while (node->parent != MAP_ABSENT) {
        node = &tree->nodes.items[node->parent];
        PUSH(names, node->name);
    }
    while (names.count--) {
        const char *name = names.items[names.count];

        put_printable(file, *name ? name : "[unnamed]", ends_like_a_count(name) ? "; " : ";");
        fputc(names.count ? ';' : ' ', file);
    }
    free(names.items);
}

static const char *write_folded(FILE *file, const struct analysis *analysis,
                                struct export_options options)
{
    struct tree tree = {0};

    (void)options;
    EACH (stack, analysis->shown->stacks) {
        const char *process = task_name(analysis, stack);
        uint32_t node = process ? child_named(&tree, MAP_ABSENT, process) : MAP_ABSENT;

        for (uint32_t step = 0; step < stack->depth; step++) {
            uint32_t function = stack_step(analysis, stack, step)->function;

            node = child_named(&tree, node, analysis->functions.items[function].label);
        }
        if (node < tree.nodes.count)
            tree.nodes.items[node].amount =
                add_counts(tree.nodes.items[node].amount, stack->amount);
    }
    EACH (node, tree.nodes) {
        if (!node->amount)
            continue;
        put_stack(file, &tree, node);
        fprintf(file, "%" PRIu64 "\n", node->amount);
    }
    free(tree.nodes.items);
    map_free(&tree.children);
    return NULL;
}

const struct format folded_format = {
    .name = "folded",
    .summary = "stacks as lines, for flamegraph.pl and speedscope",
    .wants.stacks = true,
    .write = write_folded,
};
