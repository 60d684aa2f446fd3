/* A function's callers and callees, as the call graph of `kprof report` has them. */
import {changeOf, isComparison} from "./change.js";
import {amountColumn, changeColumn, countColumn, countsColumn, nameColumn} from "./columns.js";
import {element} from "./dom.js";
import {drawGrid, makeChoosable} from "./grid.js";
import {hasTimedCalls, isEstimated, knowsTotals} from "./sums.js";
import {integer, order} from "./wording.js";

const NEIGHBOURS_MAX = 200;

/** @typedef {{frame: Frame, amounts: number[], calls: number[]}} Neighbour */

/** @type {(scene: Scene, picked: Frame, wantsCallers: boolean) => Neighbour[]} */
const findNeighbours = ({sheet: {tree, frames}, sums}, picked, wantsCallers) => {
    /** @type {Map<number, Neighbour>} */
    const found = new Map();
    /**
     * @type {(side: number, caller: number, callee: number, amount: number, calls: number,
     *         hasBills: boolean) => void}
     */
    const add = (side, caller, callee, amount, calls, hasBills) => {
        const other = wantsCallers ? caller : callee;

        if (
            (wantsCallers ? callee : caller) !== picked.index ||
            (!amount && !calls && !hasBills) ||
            ["root", "process"].includes(frames[other].realm)
        )
            return;
        const neighbour = found.get(other) || {
            frame: frames[other],
            amounts: sums.map(() => 0),
            calls: sums.map(() => 0),
        };

        neighbour.amounts[side] += amount;
        neighbour.calls[side] += calls;
        found.set(other, neighbour);
    };

    sums.forEach(({side, self, total}, at) => {
        const countsCalls = hasTimedCalls(side.raw);

        for (let node = 1; node < tree.size; node++) {
            add(
                at,
                tree.frame[tree.parent[node]],
                tree.frame[node],
                tree.isOutermost[node] ? total.amount[node] : 0,
                countsCalls ? self.count[node] : 0,
                side.raw.isBilled && total.count[node] > 0,
            );
        }
        for (const {caller, callee, estimate, calls} of countsCalls ? [] : side.edges)
            add(at, caller, callee, estimate, calls, false);
    });
    return [...found.values()];
};

/** @type {(scene: Scene, title: string, rows: Neighbour[]) => Column<Neighbour>[]} */
const neighbourColumns = (scene, title, rows) => {
    const [{side, whole}] = scene.sums,
        amountTitle = isEstimated(side) ? "Estimated" : "Total";
    /** @type {Column<Neighbour>[]} */
    const [amounts, calls] = isComparison(scene)
        ? [
              changeColumn("total", "Change", scene, row => row.amounts),
              countsColumn("calls", "Calls", row => row.calls),
          ]
        : [
              amountColumn("total", amountTitle, side.raw, whole, row => row.amounts[0]),
              countColumn("calls", "Calls", row => row.calls[0]),
          ];

    return [
        nameColumn(title, row => row.frame),
        ...(knowsTotals(scene) ? [amounts] : []),
        ...(rows.some(row => row.calls.some(Boolean)) ? [calls] : []),
    ];
};

/**
 * @type {(scene: Scene, picked: Frame, wantsCallers: boolean,
 *         choose: (frame: Frame) => void) => HTMLElement[]}
 */
export const drawNeighbours = (scene, picked, wantsCallers, choose) => {
    /** @type {(row: Neighbour) => number} */
    const weight = ({amounts}) =>
        isComparison(scene) ? Math.abs(changeOf(scene, amounts).size) : amounts[0];
    const rows = findNeighbours(scene, picked, wantsCallers).sort(
        (a, b) =>
            weight(b) - weight(a) || b.calls[0] - a.calls[0] || order(a.frame.name, b.frame.name),
    );
    const title = wantsCallers ? "Callers" : "Callees",
        more = rows.length - NEIGHBOURS_MAX;

    if (!rows.length) return [element("p", `No ${title.toLowerCase()} were seen.`, "faint")];
    const table = drawGrid(neighbourColumns(scene, title, rows), rows.slice(0, NEIGHBOURS_MAX));

    makeChoosable(table, index => choose(rows[index].frame));
    return [table, ...(more > 0 ? [element("p", `And ${integer(more)} more.`, "faint")] : [])];
};
