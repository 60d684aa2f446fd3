/* Finds frames in the tree, by a search or by a choice. */
import {markDescendants} from "./tree.js";

/**
 * Plain text is the default because names such as "[idle]" are also valid patterns. Null if the
 * pattern is not valid.
 * @type {(query: string) => ((frame: Frame) => boolean) | null}
 */
export const matcher = query => {
    const pattern = /^\/(.+)\/([a-z]*)$/.exec(query.trim()),
        text = query.trim().toLowerCase();

    if (!pattern) return frame => frame.name.toLowerCase().includes(text);
    try {
        const expression = new RegExp(pattern[1], pattern[2]);

        return frame => frame.name.search(expression) >= 0;
    } catch (error) {
        return null;
    }
};

/** @type {(graph: Graph, isWanted: (frame: Frame) => boolean) => Finding} */
export const findFrames = ({sheet: {tree, frames}, totals, side}, isWanted) => {
    const isFound = Uint8Array.from(frames, frame =>
        Number(frame.realm !== "root" && isWanted(frame)),
    );
    const isAbove = new Uint8Array(tree.size),
        isBelow = new Uint8Array(tree.size);

    for (let node = tree.size - 1; node > 0; node--) {
        isAbove[node] = isFound[tree.frame[node]];
        isBelow[node] |= totals[side].amount[node] ? isAbove[node] : 0;
        isBelow[tree.parent[node]] |= isBelow[node];
    }
    markDescendants(tree, isAbove);
    return {isFound, isAbove, isBelow};
};

/**
 * A stack counts once, however many of its frames are found.
 * @type {(finding: Finding, self: Tally, among?: Uint8Array) => number}
 */
export const amountFound = ({isAbove}, {amount}, among) => {
    let sum = 0;

    for (let node = 1; node < isAbove.length; node++)
        sum += isAbove[node] && (!among || among[node]) ? amount[node] : 0;
    return sum;
};

/**
 * A narrow box also stands for what is not drawn on it.
 * @type {(finding: Finding, box: Box) => boolean}
 */
export const boxHolds = ({isFound, isAbove, isBelow}, box) =>
    box.branches.some(({frame, node, walks}) => {
        if (box.kind !== "narrow") return isFound[frame.index];
        return walks ? walks.some((own, at) => at % 2 && isAbove[own]) : isBelow[node];
    });
