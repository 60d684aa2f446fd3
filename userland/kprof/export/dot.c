/* The call graph for Graphviz. */
#include <inttypes.h>

#include "../base/text.h"
#include "format.h"

/* Graphviz lays out this much in about a second, and a person can still follow it. */
#define NODES_MAX 100
#define EDGES_MAX 250
#define NAME_BYTES_MAX 100
#define NOTE_BYTES_MAX 1000

struct candidate {
    uint32_t index; /* of a function or an edge */
    bool essential;
    double amount;
    uint64_t calls;
};

struct shortlist {
    VECTOR(struct candidate) kept;
    size_t offered;
};

static int heaviest_first(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;

    if (a->essential != b->essential)
        return COMPARE(b->essential, a->essential);
    if (a->amount != b->amount)
        return COMPARE(b->amount, a->amount);
    return a->calls != b->calls ? COMPARE(b->calls, a->calls) : COMPARE(a->index, b->index);
}

static void keep_heaviest(struct shortlist *list, size_t limit)
{
    SORT(list->kept, heaviest_first);
    if (list->kept.count > limit)
        list->kept.count = limit;
}

static struct shortlist select_nodes(const struct analysis *analysis)
{
    struct shortlist nodes = {0};
    bool *linked = allocate(analysis->functions.count + 1, sizeof *linked);

    EACH (edge, analysis->edges)
        linked[edge->caller] = linked[edge->callee] = true;
    for (uint32_t index = 0; index < analysis->functions.count; index++) {
        const struct function *function = &analysis->functions.items[index];

        if (linked[index] || function->self || function->total > 0)
            PUSH(nodes.kept, (struct candidate){index, false, function->total, function->calls});
    }
    free(linked);
    nodes.offered = nodes.kept.count;
    keep_heaviest(&nodes, NODES_MAX);
    return nodes;
}

static struct shortlist select_edges(const struct analysis *analysis, const struct shortlist *nodes)
{
    struct shortlist edges = {.offered = analysis->edges.count};
    struct {
        bool drawn, reached;
    } *state = allocate(analysis->functions.count + 1, sizeof *state);

    EACH (node, nodes->kept)
        state[node->index].drawn = true;
    for (uint32_t index = 0; index < analysis->edges.count; index++) {
        const struct edge *edge = &analysis->edges.items[index];

        if (state[edge->caller].drawn && state[edge->callee].drawn)
            PUSH(edges.kept, (struct candidate){index, false, edge->amount, edge->calls});
    }
    /* Each function keeps its heaviest caller, so that pruning edges leaves none adrift. */
    SORT(edges.kept, heaviest_first);
    EACH (candidate, edges.kept) {
        const struct edge *edge = &analysis->edges.items[candidate->index];

        if (edge->caller != edge->callee && !state[edge->callee].reached)
            candidate->essential = state[edge->callee].reached = true;
    }
    free(state);
    keep_heaviest(&edges, EDGES_MAX);
    return edges;
}

/* Within a label Graphviz expands both backslash escapes and HTML entities. */
static void put_label_text(FILE *file, const char *text, size_t limit)
{
    char *clean = printable(text, "");

    for (size_t at = 0; clean[at]; at++) {
        if (at >= limit && (clean[at] & 0xc0) != 0x80) {
            fputs("...", file);
            break;
        }
        if (clean[at] == '"' || clean[at] == '\\')
            fputc('\\', file);
        fputc(clean[at], file);
        if (clean[at] == '&')
            fputs("amp;", file);
    }
    free(clean);
}

static double share(const struct analysis *analysis, double amount)
{
    return analysis->shown->total ? amount / (double)analysis->shown->total : 0;
}

static void put_caption(FILE *file, const struct analysis *analysis, const struct shortlist *nodes,
                        const struct shortlist *edges)
{
    char *total = describe_amount(analysis->shown->measure, analysis->shown->total);

    fputs("    label=\"", file);
    put_label_text(file, total, NOTE_BYTES_MAX);
    free(total);
    fprintf(file, ". Totals are %s.\\l",
            analysis->shown->has_stacks ? "measured from stacks" : "estimated from call counts");
    if (nodes->kept.count < nodes->offered || edges->kept.count < edges->offered)
        fprintf(file, "Pruned to the heaviest %zu of %zu functions and %zu of %zu edges.\\l",
                nodes->kept.count, nodes->offered, edges->kept.count, edges->offered);
    EACH (note, analysis->notes) {
        put_label_text(file, *note, NOTE_BYTES_MAX);
        fputs("\\l", file);
    }
    fputs("\";\n", file);
}

static void put_bills(FILE *file, const struct analysis *analysis, const struct function *function)
{
    const uint64_t amounts[] = {mean_of(whole_amount(function->total), function->bills),
                                function->bills.max};

    fprintf(file, "\\ncount %" PRIu64, function->bills.count);
    for (int is_max = 0; is_max < 2; is_max++) {
        char *text = describe_briefly(analysis->shown->measure, amounts[is_max]);

        fputs(is_max ? "\\nmax " : "\\nmean ", file);
        put_label_text(file, text, NAME_BYTES_MAX);
        free(text);
    }
}

static void put_node(FILE *file, const struct analysis *analysis, uint32_t index)
{
    static const double hues[] = {[REALM_KERNEL] = 0.07, [REALM_USER] = 0.45, [REALM_MARKER] = 0.7};
    const struct function *function = &analysis->functions.items[index];
    double total = share(analysis, function->total);

    fprintf(file, "    f%" PRIu32 " [label=\"", index);
    put_label_text(file, function->label, NAME_BYTES_MAX);
    fprintf(file, "\\ntotal %.2f%%\\nself %.2f%%", 100 * total,
            100 * share(analysis, (double)function->self));
    if (function->calls)
        fprintf(file, "\\ncalls %" PRIu64, function->calls);
    if (shows_bills(analysis->shown))
        put_bills(file, analysis, function);
    fprintf(file, "\", fillcolor=\"%.2f %.2f 0.97\"", hues[function->realm], 0.1 + 0.55 * total);
    if (function->address)
        fprintf(file, ", tooltip=\"0x%" PRIx64 "\"", function->address);
    fputs("];\n", file);
}

static void put_edge(FILE *file, const struct analysis *analysis, const struct edge *edge)
{
    double part = share(analysis, edge->amount);

    fprintf(file, "    f%" PRIu32 " -> f%" PRIu32 " [label=\" %.2f%%", edge->caller, edge->callee,
            100 * part);
    if (edge->calls)
        fprintf(file, "\\n %" PRIu64 "x", edge->calls);
    fprintf(file, "\", penwidth=%.2f];\n", 0.6 + 4 * part);
}

static const char *write_dot(FILE *file, const struct analysis *analysis,
                             struct export_options options)
{
    struct shortlist nodes = select_nodes(analysis);
    struct shortlist edges = select_edges(analysis, &nodes);

    (void)options;
    fputs("digraph kprof {\n"
          "    graph [fontname=Helvetica, labelloc=t, labeljust=l, nslimit=10];\n"
          "    node [fontname=Helvetica, fontsize=11, shape=box, style=\"filled,rounded\"];\n"
          "    edge [fontname=Helvetica, fontsize=9, color=gray40];\n",
          file);
    put_caption(file, analysis, &nodes, &edges);
    EACH (node, nodes.kept)
        put_node(file, analysis, node->index);
    EACH (edge, edges.kept)
        put_edge(file, analysis, &analysis->edges.items[edge->index]);
    fputs("}\n", file);
    free(nodes.kept.items);
    free(edges.kept.items);
    return NULL;
}

const struct format dot_format = {
    .name = "dot",
    .summary = "the call graph, for Graphviz",
    .write = write_dot,
};
