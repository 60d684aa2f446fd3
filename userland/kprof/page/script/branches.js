/*
 * The graph's own tree, upright or inverted. It grows only where it is drawn, since an inverted
 * tree can be far larger than the profile.
 *
 * A zoom chooses stacks: upright those that begin with a path, and inverted those that end with
 * one. Each direction shows only the stacks that the other's zoom has chosen.
 */
import {addTally, emptyTally, withChildren} from "./sums.js";
import {markDescendants} from "./tree.js";
import {order} from "./wording.js";

/** @type {(sheet: Sheet, path: string[]) => Uint8Array} */
const stacksThatBegin = ({tree, frames}, path) => {
    const marks = new Uint8Array(tree.size);
    let node = 0;

    for (const id of path) {
        let child = tree.firstChild[node];

        while (child && frames[tree.frame[child]].id !== id) child = tree.nextSibling[child];
        if (!child) return marks;
        node = child;
    }
    marks[node] = 1;
    markDescendants(tree, marks);
    return marks;
};

/** @type {(sheet: Sheet, path: string[]) => Uint8Array} */
const stacksThatEnd = ({tree, frames, frameIds}, path) => {
    const wanted = path.map(id => (frameIds.get(id) || {index: frames.length}).index);

    return new Uint8Array(tree.size).map((_, node) => {
        let depth = 0;

        for (; depth < wanted.length && tree.frame[node] === wanted[depth]; depth++)
            node = tree.parent[node];
        return Number(depth === wanted.length);
    });
};

/** @type {(tally: Tally, marks: Uint8Array) => Tally} */
const onlyMarked = (tally, marks) => {
    const kept = emptyTally(marks.length);

    for (let node = 0; node < marks.length; node++) {
        if (marks[node]) addTally(kept, node, tally, node);
    }
    return kept;
};

/** @type {(sheet: Sheet, totals: Tally[], parent: Branch | null, node: number) => Branch} */
const branchAt = (sheet, totals, parent, node) => ({
    parent,
    frame: sheet.frames[sheet.tree.frame[node]],
    node,
    walks: null,
    children: null,
    totals: totals.map(total => total.amount[node]),
    count: totals[0].count[node],
    max: totals[0].max[node],
});

/** @type {(sheet: Sheet, sums: Sums[], view: View) => Graph} */
export const makeGraph = (sheet, sums, view) => {
    const isInverted = Boolean(view.inverted),
        path = isInverted ? view.zoom : view.callers;
    const marks = path.length && (isInverted ? stacksThatBegin : stacksThatEnd)(sheet, path);
    const selves = sums.map(({self}) => (marks ? onlyMarked(self, marks) : self));
    const totals = selves.map((self, at) =>
        marks ? withChildren(sheet.tree, self) : sums[at].total,
    );

    return {
        sheet,
        isInverted,
        selves,
        totals,
        root: branchAt(sheet, totals, null, 0),
        side: view.widths === "old" ? sums.length - 1 : 0,
    };
};

/** @type {(graph: Graph, parent: Branch) => Branch[]} */
const growCallees = ({sheet, totals, side}, parent) => {
    const callees = [];

    for (let node = sheet.tree.firstChild[parent.node]; node; node = sheet.tree.nextSibling[node]) {
        if (totals[side].amount[node]) callees.push(branchAt(sheet, totals, parent, node));
    }
    return callees;
};

/** @type {(graph: Graph, parent: Branch) => Branch[]} */
const growCallers = ({sheet: {tree, frames}, selves, side}, parent) => {
    /** @type {Map<number, Branch & {walks: number[]}>} */
    const callers = new Map();
    /** @type {(leaf: number, node: number) => void} */
    const addWalk = (leaf, node) => {
        let caller = callers.get(tree.frame[node]);

        if (!caller) {
            caller = {
                parent,
                frame: frames[tree.frame[node]],
                node,
                walks: [],
                children: null,
                totals: selves.map(() => 0),
                count: 0,
                max: 0,
            };
            callers.set(tree.frame[node], caller);
        }
        for (let at = 0; at < selves.length; at++) caller.totals[at] += selves[at].amount[leaf];
        caller.count += selves[0].count[leaf];
        caller.max = Math.max(caller.max, selves[0].max[leaf]);
        caller.walks.push(leaf, node);
    };
    const walks = parent.walks,
        last = selves[selves.length - 1];

    for (let at = 0; walks && at < walks.length; at += 2) {
        if (tree.parent[walks[at + 1]]) addWalk(walks[at], tree.parent[walks[at + 1]]);
    }
    for (let leaf = 1; !walks && leaf < tree.size; leaf++) {
        if (selves[0].amount[leaf] || selves[0].count[leaf] || last.amount[leaf])
            addWalk(leaf, leaf);
    }
    return [...callers.values()].filter(caller => caller.totals[side]);
};

/**
 * The widest first.
 * @type {(graph: Graph, branch: Branch) => Branch[]}
 */
export const childrenOf = (graph, branch) => {
    if (!branch.children) {
        branch.children = (graph.isInverted ? growCallers : growCallees)(graph, branch).sort(
            (a, b) => b.totals[graph.side] - a.totals[graph.side] || order(a.frame.id, b.frame.id),
        );
    }
    return branch.children;
};

/**
 * The root first.
 * @type {(branch: Branch) => Branch[]}
 */
export const ancestorsOf = branch => {
    const ancestors = [];

    for (let above = branch.parent; above; above = above.parent) ancestors.push(above);
    return ancestors.reverse();
};

/** @type {(branches: Branch[], side: number) => number} */
export const totalOf = (branches, side) =>
    branches.reduce((sum, branch) => sum + branch.totals[side], 0);

/**
 * The siblings that fill the width. Of a path that is not all there, its beginning.
 * @type {(graph: Graph, view: View) => Branch[]}
 */
export const findZoomed = (graph, view) => {
    const [first, last] = view.group.split("-").map(Number);
    let branch = graph.root;

    for (const id of graph.isInverted ? view.callers : view.zoom) {
        const child = childrenOf(graph, branch).find(({frame}) => frame.id === id);

        if (!child) return [branch];
        branch = child;
    }
    const group = view.group ? childrenOf(graph, branch).slice(first, last + 1) : [];

    return group.length ? group : [branch];
};

/** @type {(graph: Graph, siblings: Branch[]) => Partial<View>} */
export const viewOfZoom = (graph, siblings) => {
    const [branch] = siblings,
        isGroup = siblings.length > 1;
    const path = [...ancestorsOf(branch), ...(isGroup ? [] : siblings)].slice(1);
    const first = isGroup && branch.parent ? childrenOf(graph, branch.parent).indexOf(branch) : 0;

    return {
        [graph.isInverted ? "callers" : "zoom"]: path.map(({frame}) => frame.id),
        group: isGroup ? `${first}-${first + siblings.length - 1}` : "",
    };
};

/**
 * Marks the stacks that go through them.
 * @type {(graph: Graph, branches: Branch[]) => Uint8Array}
 */
export const stacksThrough = ({sheet: {tree}}, branches) => {
    const marks = new Uint8Array(tree.size);

    for (const {node, walks} of branches) {
        for (let at = 0; walks && at < walks.length; at += 2) marks[walks[at]] = 1;
        marks[node] |= Number(!walks);
    }
    if (!branches[0].walks) markDescendants(tree, marks);
    return marks;
};

/** @type {Partial<View>} */
export const NO_ZOOM = {zoom: [], callers: [], group: ""};
