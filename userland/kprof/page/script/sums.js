/* Sums a side's entries, for the chosen owners and time. */

/** @type {OwnerField[]} */
export const OWNER_FIELDS = ["process", "thread", "cpu", "key"];

/** @type {(size: number) => Tally} */
export const emptyTally = size => ({
    amount: new Float64Array(size),
    count: new Float64Array(size),
    max: new Float64Array(size),
});

/** @type {(to: Tally, at: number, from: Tally, source: number) => void} */
export const addTally = (to, at, from, source) => {
    to.amount[at] += from.amount[source];
    to.count[at] += from.count[source];
    if (from.max[source] > to.max[at]) to.max[at] = from.max[source];
};

/** @type {(tree: Tree, self: Tally) => Tally} */
export const withChildren = (tree, self) => {
    const total = {amount: self.amount.slice(), count: self.count.slice(), max: self.max.slice()};

    for (let node = tree.size - 1; node > 0; node--)
        addTally(total, tree.parent[node], total, node);
    return total;
};

/**
 * As for --from and --until, a slice belongs where its middle lies.
 * @type {(bounds: number[], range: Stretch) => Stretch}
 */
export const slicesIn = (bounds, {from, until}) => {
    const middles = bounds.slice(1).map((bound, at) => (bounds[at] + bound) / 2);

    return {
        from: 1 + middles.filter(middle => middle < from).length,
        until: 1 + middles.filter(middle => middle < until).length,
    };
};

/**
 * In the numbers of the entries' `when`.
 * @type {(raw: RawSide, range: Stretch) => Stretch}
 */
const wantedTimes = ({trace, sliceBounds}, range) =>
    trace
        ? {
              from: Math.max(range.from - trace.firstTime, 0) + 1,
              until: range.until - trace.firstTime + 1,
          }
        : slicesIn(sliceBounds || [], range);

/** @type {(side: Side, selection: Narrowing) => Tally} */
const sumEntries = ({raw, entries, treeNode}, selection) => {
    const {node, owner, when, amount} = entries,
        sums = emptyTally(treeNode.length);
    const isWanted = Uint8Array.from(raw.owners, fields =>
        Number(
            OWNER_FIELDS.every(field =>
                [undefined, fields[field]].includes(selection.owner[field]),
            ),
        ),
    );
    const {from, until} = selection.range
        ? wantedTimes(raw, selection.range)
        : {from: -Infinity, until: Infinity};
    const isCut = Boolean(raw.trace && selection.range);

    for (let at = 0; at < node.length; at++) {
        const beginsWithin = when[at] >= from && when[at] < until;

        if (!isWanted[owner[at]]) continue;
        if (!isCut && beginsWithin) {
            addTally(sums, node[at], entries, at);
        } else if (isCut && when[at] && when[at] < until && when[at] + amount[at] >= from) {
            sums.amount[node[at]] +=
                Math.min(when[at] + amount[at], until) - Math.max(when[at], from);
            sums.count[node[at]] += beginsWithin ? entries.count[at] : 0;
        }
    }
    return sums;
};

/**
 * Only there can calls be narrowed.
 * @type {(side: RawSide) => boolean}
 */
export const hasTimedCalls = ({trace}) => Boolean(trace && !trace.isBlocked && !trace.isPruned);

/** @type {(sheet: Sheet, side: Side, selection: Narrowing) => Sums} */
export const sumSide = ({tree, frames}, side, selection) => {
    const atSites = sumEntries(side, selection),
        self = emptyTally(tree.size);
    const frameSelf = new Float64Array(frames.length),
        frameTotal = emptyTally(frames.length);
    const countsCalls = hasTimedCalls(side.raw);
    const calls = countsCalls ? new Float64Array(frames.length) : side.calls;
    const recursiveCalls = countsCalls ? new Float64Array(frames.length) : side.recursiveCalls;

    for (let node = 1; node < side.treeNode.length; node++)
        addTally(self, side.treeNode[node], atSites, node);
    const total = withChildren(tree, self);

    for (let node = 1; node < tree.size; node++) {
        frameSelf[tree.frame[node]] += self.amount[node];
        if (tree.isOutermost[node]) addTally(frameTotal, tree.frame[node], total, node);
        if (countsCalls)
            (tree.isOutermost[node] ? calls : recursiveCalls)[tree.frame[node]] += self.count[node];
    }
    return {
        side,
        whole: total.amount[0],
        atSites,
        self,
        total,
        frameSelf,
        frameTotal,
        calls,
        recursiveCalls,
    };
};

/**
 * Whether its totals come from calls.
 * @type {(side: Side) => boolean}
 */
export const isEstimated = ({raw}) => !raw.hasStacks && !(raw.isBilled && !raw.isSampled);

/** @type {(sums: Sums, frame: Frame) => number} */
export const totalOfFrame = (sums, frame) =>
    isEstimated(sums.side) ? sums.side.estimate[frame.index] : sums.frameTotal.amount[frame.index];

/** @type {(sums: Sums, frame: Frame) => number} */
export const callsOfFrame = (sums, frame) =>
    sums.calls[frame.index] + sums.recursiveCalls[frame.index];

/**
 * An estimate cannot be narrowed.
 * @type {(scene: Scene) => boolean}
 */
export const knowsTotals = scene => !scene.isNarrowed || !scene.sheet.sides.some(isEstimated);
