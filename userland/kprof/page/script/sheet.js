/* A sheet is one measure. It is unpacked when it is first shown. */
import {columnAt, runningColumnAt} from "./data.js";
import {childFinder, emptyTree, markOutermost} from "./tree.js";

const ESTIMATE_PARTS = 1000;

/** @type {Map<RawSheet, Sheet>} */
const openSheets = new Map();

/**
 * Every program has a main, and a process may have a function's name.
 * @type {(raw: RawSheet) => Pick<Sheet, "frames" | "frameIds">}
 */
const readFrames = raw => {
    /** @type {RawSheet["frames"]} */
    const rows = [...raw.frames, ["all", "root", "", "0x0", 0, 1]];
    const frames = rows.map(([name, realm, image, address, inlined, hidden], index) => ({
        index,
        name,
        id: name,
        realm,
        image,
        address,
        isInlined: inlined > 0,
        isHidden: hidden > 0,
    }));
    const frameIds = new Map();

    for (const frame of frames.slice(0, -1)) {
        if (frameIds.has(frame.id)) frame.id = `${frame.name} [${frame.image || frame.realm}]`;
        for (let copy = 2; frameIds.has(frame.id); copy++) frame.id = `${frame.name}#${copy}`;
        frameIds.set(frame.id, frame);
    }
    return {frames, frameIds};
};

/** @type {(raw: RawSide) => Side["entries"]} */
const readEntries = raw => {
    const amount = columnAt(raw.entryAmount);

    return {
        node: runningColumnAt(raw.entryNode),
        owner: columnAt(raw.entryOwner),
        when: runningColumnAt(raw.entryWhen, raw.trace && amount),
        amount,
        count: columnAt(raw.entryCount),
        max: columnAt(raw.entryMax),
    };
};

/** @type {(raw: RawSide) => Edge[]} */
const readEdges = raw => {
    const [callers, callees, calls, estimates] = [
        raw.edgeCaller,
        raw.edgeCallee,
        raw.edgeCalls,
        raw.edgeEstimate,
    ].map(columnAt);

    return Array.from(callers, (caller, at) => ({
        caller,
        callee: callees[at],
        calls: calls[at],
        estimate: estimates[at] / ESTIMATE_PARTS,
    }));
};

/** @type {(raw: RawSide, frames: number, column: Place, parts: number) => Float64Array} */
const sumByFrame = (raw, frames, column, parts) => {
    const sums = new Float64Array(frames),
        numbers = columnAt(column);

    columnAt(raw.functionFrame).forEach((frame, at) => (sums[frame] += numbers[at] / parts));
    return sums;
};

/**
 * @type {(raw: RawSide, sites: Float64Array, frames: number,
 *         findChild: ReturnType<typeof childFinder>) => Side}
 */
const readSide = (raw, sites, frames, findChild) => {
    const distances = columnAt(raw.nodeParent),
        siteFrame = columnAt(raw.siteFrame);
    const [nodeParent, nodeSite, treeNode] = [0, 1, 2].map(() => new Int32Array(sites.length + 1));
    const entries = readEntries(raw),
        edges = readEdges(raw);
    const estimate = sumByFrame(raw, frames, raw.functionEstimate, ESTIMATE_PARTS);

    nodeSite.set(sites, 1);
    for (let node = 1; node <= sites.length; node++) {
        nodeParent[node] = node - 1 - distances[node - 1];
        treeNode[node] = findChild(treeNode[nodeParent[node]], siteFrame[nodeSite[node]]);
    }
    /* Where a function calls a clone that shares its frame, its total holds that call already. */
    for (const edge of edges)
        estimate[edge.caller] -= edge.caller === edge.callee ? edge.estimate : 0;
    return {
        raw,
        nodeParent,
        nodeSite,
        treeNode,
        entries,
        edges,
        estimate,
        whole: entries.amount.reduce((sum, amount) => sum + amount, 0),
        calls: sumByFrame(raw, frames, raw.functionCalls, 1),
        recursiveCalls: sumByFrame(raw, frames, raw.functionRecursive, 1),
    };
};

/** @type {(raw: RawSheet) => Sheet} */
const readSheet = raw => {
    const {frames, frameIds} = readFrames(raw);
    const sites = raw.sides.map(side => columnAt(side.nodeSite));
    const tree = emptyTree(
        sites.reduce((sum, {length}) => sum + length, 1),
        frames.length - 1,
    );
    const findChild = childFinder(tree);
    const sides = raw.sides.map((side, at) => readSide(side, sites[at], frames.length, findChild));

    markOutermost(tree, frames.length);
    return {raw, frames, frameIds, tree, sides};
};

/** @type {(raw: RawSheet) => Sheet} */
export const openSheet = raw => {
    const sheet = openSheets.get(raw) || readSheet(raw);

    openSheets.set(raw, sheet);
    return sheet;
};
