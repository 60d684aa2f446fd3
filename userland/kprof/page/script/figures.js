/* What is said of a box in the graph. */
import {totalOf} from "./branches.js";
import {changeOf, comparesAmounts, describeChange, isComparison} from "./change.js";
import {hasTimedCalls} from "./sums.js";
import {amountAndShare, counted, duration, exactly, integer, isTimed} from "./wording.js";
import {measured, present, provenance, showsBills} from "./wording.js";

/**
 * With its other unit, if it has two.
 * @type {(sums: Sums, amount: number) => string}
 */
const inFull = (sums, amount) => {
    const {raw} = sums.side;
    const other = isTimed(raw) ? exactly(raw, amount) : duration(amount / raw.rate);

    return amountAndShare(sums, amount) + (raw.rate ? `, ${other}` : "");
};

/**
 * An inverted box is as wide as the self time at the top of its column.
 * @type {(branch: Branch) => string}
 */
const invertedTitle = branch => {
    let innermost = branch;

    while (innermost.parent && innermost.parent.parent) innermost = innermost.parent;
    return innermost === branch ? "Self" : `Self of ${innermost.frame.name}, called this way`;
};

/** @type {(scene: Scene, title: string, amounts: number[]) => string[]} */
export const comparedLines = (scene, title, amounts) => {
    const change = changeOf(scene, amounts);

    return [
        `${title}: ${amountAndShare(scene.sums[1], amounts[1])} \u2192 ` +
            amountAndShare(scene.sums[0], amounts[0]),
        `Change: ${describeChange(scene, change)}${comparesAmounts(scene) ? "" : " points"}` +
            (change.isNoise ? ", within the noise" : ""),
    ];
};

/** @type {(side: RawSide, amount: number, count: number, max: number) => string | false} */
export const billLine = (side, amount, count, max) =>
    showsBills(side) &&
    count > 0 &&
    `${counted(count, "bill")}: mean ${measured(side, amount / count)}, max ${measured(side, max)}`;

/** @type {(scene: Scene, frame: Frame) => (string | false)[]} */
export const callLines = ({sums: [sums], isNarrowed}, {index}) => {
    const scope = isNarrowed && !hasTimedCalls(sums.side.raw) ? ", in the whole profile" : "";

    return [
        sums.calls[index] > 0 && `Calls from all callers${scope}: ${integer(sums.calls[index])}`,
        sums.recursiveCalls[index] > 0 &&
            `Recursive calls${scope}: ${integer(sums.recursiveCalls[index])}`,
    ];
};

/** @type {(scene: Scene, branch: Branch) => (string | false)[]} */
const ownLines = (scene, {frame, node, totals: [total], count, max}) => {
    const {
            graph,
            sums: [sums],
        } = scene,
        everywhere = sums.frameTotal.amount[frame.index];
    const self = graph.isInverted ? 0 : graph.selves[0].amount[node];

    return [
        billLine(sums.side.raw, total, count, max),
        self > 0 && `Self: ${amountAndShare(sums, self)}`,
        everywhere > total && `Total in all stacks: ${amountAndShare(sums, everywhere)}`,
        ...callLines(scene, frame),
    ];
};

/** @type {(scene: Scene, branches: Branch[]) => string[]} */
export const describeBranches = (scene, branches) => {
    const [branch] = branches,
        totals = scene.sums.map((_, side) => totalOf(branches, side));
    const title = scene.graph.isInverted && branch.parent ? invertedTitle(branch) : "Total";
    const amounts = isComparison(scene)
        ? comparedLines(scene, title, totals)
        : [`${title}: ${inFull(scene.sums[0], totals[0])}`];

    if (branches.length > 1) return [counted(branches.length, "narrow frame"), ...amounts];
    return present([
        branch.frame.name,
        branch.parent !== null && provenance(branch.frame),
        ...amounts,
        ...(isComparison(scene) ? [] : ownLines(scene, branch)),
    ]);
};
