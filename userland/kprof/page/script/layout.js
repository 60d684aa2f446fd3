/* Where the graph's boxes go. */
import {ancestorsOf, childrenOf, totalOf} from "./branches.js";

const NARROW_PIXELS = 3;
const GROUP_PIXELS = 60;
const BOXES_MAX = 2500;

/**
 * Null if there would be too many.
 * @type {(scene: Scene, pixels: number, narrow: number) => Box[] | null}
 */
const tryLayout = ({graph, zoomed}, pixels, narrow) => {
    /** @type {Box[]} */
    const boxes = ancestorsOf(zoomed[0]).map((branch, depth) => ({
        branches: [branch],
        depth,
        left: 0,
        width: 1,
        kind: "ancestor",
    }));
    const whole = totalOf(zoomed, graph.side),
        most = boxes.length + BOXES_MAX;
    const pending = [{siblings: zoomed, depth: boxes.length, left: 0}];

    for (let next = pending.pop(); next; next = pending.pop()) {
        let {siblings, depth, left} = next;
        /** @type {Box | null} */
        let group = null;

        if (boxes.length > most && narrow < GROUP_PIXELS) return null;
        for (const branch of siblings) {
            const width = whole ? branch.totals[graph.side] / whole : 1;

            if (width * pixels >= narrow) {
                boxes.push({branches: [branch], depth, left, width, kind: "open"});
                pending.push({siblings: childrenOf(graph, branch), depth: depth + 1, left});
            } else if (group && group.width * pixels < Math.min(GROUP_PIXELS, pixels / 4)) {
                group.branches.push(branch);
                group.width += width;
            } else {
                group = {branches: [branch], depth, left, width, kind: "narrow"};
                boxes.push(group);
            }
            left += width;
        }
    }
    return boxes;
};

/** @type {(scene: Scene, pixels: number) => Box[]} */
export const layOut = (scene, pixels) => {
    for (let narrow = NARROW_PIXELS; ; narrow *= 2) {
        const boxes = tryLayout(scene, pixels, narrow);

        if (boxes) return boxes;
    }
};

/**
 * The box that an arrow key leads to: along its row, or to the widest that it touches in the next.
 * @type {(boxes: Box[], from: Box, along: number, deeper: number) => Box | undefined}
 */
export const neighbourOf = (boxes, from, along, deeper) => {
    const row = boxes.filter(box => box.depth === from.depth + deeper);
    /** @type {(box: Box) => number} */
    const overlap = box =>
        Math.min(box.left + box.width, from.left + from.width) - Math.max(box.left, from.left);

    if (deeper)
        return row.filter(box => overlap(box) > 1e-12).sort((a, b) => overlap(b) - overlap(a))[0];
    row.sort((a, b) => a.left - b.left);
    return row[row.indexOf(from) + along];
};
