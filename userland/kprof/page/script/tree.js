/* Merges the call sites of a sheet's sides into one tree of frames. */

/** @type {(room: number, rootFrame: number) => Tree} */
export const emptyTree = (room, rootFrame) => {
    const tree = {
        size: 1,
        parent: new Int32Array(room),
        frame: new Int32Array(room),
        firstChild: new Int32Array(room),
        nextSibling: new Int32Array(room),
        isOutermost: new Uint8Array(room),
    };

    tree.frame[0] = rootFrame;
    return tree;
};

/**
 * Returns a function that finds or adds a child. A Map would take five times as long.
 * @type {(tree: Tree) => (parent: number, frame: number) => number}
 */
export const childFinder = tree => {
    const bits = Math.ceil(Math.log2(2 * tree.parent.length)),
        slots = new Int32Array(2 ** bits);

    return (parent, frame) => {
        let slot = Math.imul(Math.imul(parent, 0x85ebca6b) + frame, 0x9e3779b1) >>> (32 - bits);

        for (; slots[slot]; slot = (slot + 1) & (slots.length - 1)) {
            if (tree.parent[slots[slot]] === parent && tree.frame[slots[slot]] === frame)
                return slots[slot];
        }
        const node = (slots[slot] = tree.size++);

        tree.parent[node] = parent;
        tree.frame[node] = frame;
        tree.nextSibling[node] = tree.firstChild[parent];
        tree.firstChild[parent] = node;
        return node;
    };
};

/** @type {(tree: Tree, frames: number) => void} */
export const markOutermost = ({parent, frame, firstChild, nextSibling, isOutermost}, frames) => {
    const open = new Int32Array(frames);

    for (let node = firstChild[0]; node; ) {
        isOutermost[node] = Number(open[frame[node]]++ === 0);
        if (firstChild[node]) {
            node = firstChild[node];
            continue;
        }
        for (; node && !nextSibling[node]; node = parent[node]) open[frame[node]]--;
        open[frame[node]]--;
        node = nextSibling[node];
    }
};

/**
 * Marks the nodes that have a marked ancestor.
 * @type {(tree: Tree, marks: Uint8Array) => void}
 */
export const markDescendants = (tree, marks) => {
    for (let node = 1; node < tree.size; node++) marks[node] |= marks[tree.parent[node]];
};

/** @type {(sheet: Sheet, node: number) => string[]} */
export const pathToNode = ({tree, frames}, node) => {
    const path = [];

    for (; node; node = tree.parent[node]) path.push(frames[tree.frame[node]].id);
    return path.reverse();
};
