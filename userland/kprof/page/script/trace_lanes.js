/* The lanes of a trace: its threads, interrupts and marks. */
import {columnAt, runningColumnAt} from "./data.js";
import {itemsByLane, keepBusiest, laneItems, titleFinder} from "./lanes.js";
import {timeScale} from "./scene.js";
import {pathToNode} from "./tree.js";
import {measured} from "./wording.js";

const STACK_TIP_FRAMES = 4;

/**
 * For each entry its title, or -1.
 * @type {(sheet: Sheet, trace: RawTrace, titles: LaneTitle[]) => Int32Array}
 */
const titleSpans = ({sides: [side], tree, frames}, trace, titles) => {
    const {node, owner, when, amount} = side.entries,
        {owners} = side.raw,
        find = titleFinder(titles);
    const interrupt = new Int32Array(side.treeNode.length),
        titleOf = new Int32Array(node.length);
    const ofThreads = owners.map(({cpu, thread}) =>
        find({cpu, name: thread, kind: "thread", choice: {thread}}),
    );
    const ofInterrupts = new Map();

    columnAt(trace.interrupts).forEach(root => (interrupt[root] = root));
    interrupt.forEach((own, at) => (interrupt[at] = own || interrupt[side.nodeParent[at]]));
    for (let at = 0; at < node.length; at++) {
        const root = interrupt[node[at]],
            key = root * owners.length + owner[at];

        if (root && !ofInterrupts.has(key)) {
            const {name, id} = frames[tree.frame[side.treeNode[root]]],
                {cpu} = owners[owner[at]];

            ofInterrupts.set(key, find({cpu, name, kind: "interrupt", choice: {function: id}}));
        }
        const title = root ? ofInterrupts.get(key) : ofThreads[owner[at]];

        titles[title].amount += amount[at];
        titleOf[at] = when[at] && amount[at] ? title : -1;
    }
    return titleOf;
};

/** @type {(sheet: Sheet, entry: number) => string[]} */
const describeSpan = (sheet, entry) => {
    const [{entries, raw, treeNode}] = sheet.sides;
    const path = pathToNode(sheet, treeNode[entries.node[entry]]).slice(1);
    const {thread} = raw.owners[entries.owner[entry]];
    const shown =
        path.length > STACK_TIP_FRAMES ? ["\u2026", ...path.slice(-STACK_TIP_FRAMES)] : path;

    return [shown.join(" \u203a "), `For ${measured(raw, entries.amount[entry])}, on ${thread}`];
};

/**
 * Returns each mark's title, and a function that makes a lane of some marks.
 * @type {(owners: RawOwner[], trace: RawTrace, titles: LaneTitle[]) =>
 *        {titleOf: Int32Array, laneWith: (title: LaneTitle, own: Int32Array) => Lane}}
 */
const readMarks = (owners, trace, titles) => {
    const times = runningColumnAt(trace.markTime),
        find = titleFinder(titles);
    const [owner, label, low, high] = [
        trace.markOwner,
        trace.markLabel,
        trace.markLow,
        trace.markHigh,
    ].map(columnAt);
    const ofOwners = owners.map(({cpu}) => find({cpu, name: "marks", kind: "marks", choice: null}));
    /** @type {(mark: number) => string[]} */
    const describe = mark => {
        const value = (BigInt(high[mark]) << 32n) | BigInt(low[mark]);

        return [`${trace.labels[label[mark]]} = ${value}`, `On ${owners[owner[mark]].thread}`];
    };

    return {
        titleOf: Int32Array.from(owner, own => ofOwners[own]),
        laneWith: (title, own) => ({
            ...title,
            fullRate: 0,
            describe: item => describe(own[item]),
            ...laneItems(
                own.length,
                item => times[own[item]] + trace.firstTime,
                () => 0,
                () => 1,
            ),
        }),
    };
};

/** @type {(sheet: Sheet, trace: RawTrace, title: LaneTitle, own: Int32Array) => Lane} */
const spanLane = (sheet, {firstTime}, title, own) => {
    const {when, amount} = sheet.sides[0].entries;
    /** @type {(item: number) => number} */
    const lengthOf = item => amount[own[item]];

    return {
        ...title,
        fullRate: 1,
        describe: item => describeSpan(sheet, own[item]),
        ...laneItems(own.length, item => when[own[item]] - 1 + firstTime, lengthOf, lengthOf),
    };
};

/** @type {(sheet: Sheet, trace: RawTrace, chosen: Partial<RawOwner>) => Lane[]} */
export const traceLanes = (sheet, trace, chosen) => {
    /** @type {LaneTitle[]} */
    const titles = [];
    const spanTitles = titleSpans(sheet, trace, titles);
    const {titleOf, laneWith} = readMarks(sheet.sides[0].raw.owners, trace, titles);
    const {kept, laneOf} = keepBusiest(titles, chosen);
    const [spans, marks] = [spanTitles, titleOf].map(own =>
        itemsByLane(
            kept.length,
            own.map(title => (title < 0 ? -1 : laneOf[title])),
        ),
    );

    return kept
        .map((title, lane) =>
            title.kind === "marks"
                ? laneWith(title, marks[lane])
                : spanLane(sheet, trace, title, spans[lane]),
        )
        .filter(lane => lane.begins.length);
};

/** @type {(sheet: Sheet, trace: RawTrace) => (string | false)[]} */
export const traceRemarks = (sheet, {runs, fullFrom, firstTime}) => {
    const scale = timeScale(sheet);

    return [
        runs > 1 && `The ${runs} traces are laid end to end.`,
        fullFrom !== null &&
            "The trace is too long for a page, so the timeline and a range lack what came " +
                `after ${(fullFrom + firstTime) / scale} ${scale > 1 ? "s" : "cycles"}. ` +
                "Without a range, the figures have all of it.",
    ];
};
