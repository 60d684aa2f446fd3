/* The lanes of a stream's counts: how much each thread had in each slice of time. */
import {keepBusiest, laneItems, titleFinder} from "./lanes.js";
import {NANOSECONDS, duration, measured} from "./wording.js";

/** @type {(side: Side, bounds: number[], chosen: Partial<RawOwner>) => Lane[]} */
export const sliceLanes = ({raw, entries: {owner, when, amount}}, bounds, chosen) => {
    /** @type {LaneTitle[]} */
    const titles = [];
    const find = titleFinder(titles);
    const ofOwners = raw.owners.map(({cpu, thread}) =>
        find({
            cpu,
            kind: "slices",
            name: thread === "[none]" ? raw.measure : thread,
            choice: {thread},
        }),
    );

    owner.forEach((own, at) => (titles[ofOwners[own]].amount += amount[at]));
    const {kept, laneOf} = keepBusiest(titles, chosen);
    const sums = kept.map(() => new Float64Array(bounds.length));
    /** @type {(item: number) => number} */
    const lengthOf = item => bounds[item + 1] - bounds[item];

    owner.forEach(
        (own, at) =>
            laneOf[ofOwners[own]] >= 0 && (sums[laneOf[ofOwners[own]]][when[at]] += amount[at]),
    );
    const fullRate = Math.max(
        0,
        ...sums.map(own => Math.max(0, ...own.slice(1).map((sum, item) => sum / lengthOf(item)))),
    );

    return kept.map((title, lane) => ({
        ...title,
        fullRate,
        ...laneItems(
            bounds.length - 1,
            item => bounds[item],
            lengthOf,
            item => sums[lane][item + 1],
        ),
        describe: item => [
            `${measured(raw, sums[lane][item + 1])} in ${duration(lengthOf(item) / NANOSECONDS)}`,
        ],
    }));
};
