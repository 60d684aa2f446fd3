/* What was counted at each instruction of a function. */
import {columnAt} from "./data.js";
import {addTally, emptyTally} from "./sums.js";

/**
 * For each instruction. `total` is with the calls that it makes.
 * @typedef {{listing: RawListing, self: Float64Array, total: Tally, calls: Float64Array,
 *            runs: Float64Array}} CodeCounts
 */

/** @type {(listing: RawListing, offset: number) => number} */
const rowAt = ({rows}, offset) => {
    let low = 0;

    for (let high = rows.length; high - low > 1; ) {
        const middle = (low + high) >> 1;

        [low, high] = rows[middle][0] <= offset ? [middle, high] : [low, middle];
    }
    return low;
};

/**
 * Each stack counts once, where it is innermost in the function.
 * @type {(sums: Sums, tree: Tree, picked: Frame) => Map<number, {self: number, total: Tally}>}
 */
const countSites = ({side, atSites}, tree, picked) => {
    const innermost = new Int32Array(side.treeNode.length),
        sites = new Map();

    for (let node = 1; node < innermost.length; node++) {
        const isOwn = tree.frame[side.treeNode[node]] === picked.index;

        innermost[node] = isOwn ? node : innermost[side.nodeParent[node]];
        if (!innermost[node] || !(atSites.amount[node] || atSites.count[node])) continue;
        const site = side.nodeSite[innermost[node]];

        if (!sites.has(site)) sites.set(site, {self: 0, total: emptyTally(1)});
        sites.get(site).self += isOwn ? atSites.amount[node] : 0;
        addTally(sites.get(site).total, 0, atSites, node);
    }
    return sites;
};

/** @type {(raw: RawPlacedCounts, listing: RawListing) => Float64Array} */
const placedCounts = (raw, listing) => {
    const [offsets, counts] = [raw.offset, raw.count].map(columnAt);
    const sums = new Float64Array(listing.rows.length);

    columnAt(raw.listing).forEach((number, at) => {
        if (number === listing.number) sums[rowAt(listing, offsets[at])] += counts[at];
    });
    return sums;
};

/**
 * A function may have several listings: its clones, or those that it is inlined in. Null stands
 * for one that the page lacks.
 * @type {(code: RawCode, sums: Sums, tree: Tree, picked: Frame) => (CodeCounts | null)[]}
 */
export const countCode = (code, sums, tree, picked) => {
    const {raw} = sums.side,
        sites = raw.isByFunction ? [] : [...countSites(sums, tree, picked)];
    const [siteListing, siteOffset, functionFrame] = [
        raw.siteListing,
        raw.siteOffset,
        raw.functionFrame,
    ].map(columnAt);
    const numbers = new Set([
        ...sites
            .sort((a, b) => b[1].total.amount[0] - a[1].total.amount[0])
            .map(([site]) => siteListing[site]),
        ...columnAt(raw.functionListing).filter((_, at) => functionFrame[at] === picked.index),
    ]);

    return [...numbers].filter(Boolean).map(number => {
        const listing = code.listings.find(other => other.number === number);

        if (!listing) return null;
        const self = new Float64Array(listing.rows.length),
            total = emptyTally(self.length);

        for (const [site, counts] of sites.filter(([other]) => siteListing[other] === number)) {
            self[rowAt(listing, siteOffset[site])] += counts.self;
            addTally(total, rowAt(listing, siteOffset[site]), counts.total, 0);
        }
        return {
            listing,
            self,
            total,
            calls: placedCounts(raw.callsFrom, listing),
            runs: placedCounts(raw.blockRuns, listing),
        };
    });
};
