/* What all lanes of the timeline share: which get one, and how their items are kept. */
import {order} from "./wording.js";

export const CPUS_SHOWN_MAX = 64;
const THREAD_LANES_MAX = 12;
const THREAD_LANES_IN_ALL = 48;

/**
 * Each CPU keeps the lanes with the most in them, and the chosen thread's. The rest share one.
 * Returns the lanes in order, and for each title its lane or -1.
 * @type {(titles: LaneTitle[], chosen: Partial<RawOwner>) => {kept: LaneTitle[], laneOf: number[]}}
 */
export const keepBusiest = (titles, chosen) => {
    const all = [...new Set(titles.map(({cpu}) => cpu))].sort((a, b) => Number(a) - Number(b));
    const cpus = all.includes(chosen.cpu || "") ? [chosen.cpu] : all.slice(0, CPUS_SHOWN_MAX);
    const room = Math.max(
        2,
        Math.min(THREAD_LANES_MAX, Math.floor(THREAD_LANES_IN_ALL / cpus.length)),
    );
    /** @type {LaneTitle[]} */
    const kept = [];
    const laneOf = titles.map(() => -1);
    const ranked = titles
        .map((title, index) => ({title, index}))
        .sort(
            (a, b) =>
                Number(b.title.name === chosen.thread) - Number(a.title.name === chosen.thread) ||
                b.title.amount - a.title.amount ||
                order(a.title.name, b.title.name),
        );

    for (const cpu of cpus) {
        for (const kind of ["slices", "thread", "interrupt", "marks"]) {
            const own = ranked.filter(({title}) => title.cpu === cpu && title.kind === kind);
            const most = kind === "interrupt" ? Math.ceil(room / 2) : room;
            const named = own.length > most ? own.slice(0, most - 1) : own;

            /* A lane stays in place when it is chosen. */
            for (const {title, index} of named.sort((a, b) => b.title.amount - a.title.amount))
                laneOf[index] = kept.push(title) - 1;
            if (own.length > most) {
                kept.push({
                    ...own[most].title,
                    name: `${own.length - named.length} others`,
                    choice: null,
                });
                own.slice(most - 1).forEach(({index}) => (laneOf[index] = kept.length - 1));
            }
        }
    }
    return {kept, laneOf};
};

/**
 * Returns a function that finds or adds a title.
 * @type {(titles: LaneTitle[]) => (title: Omit<LaneTitle, "amount">) => number}
 */
export const titleFinder = titles => {
    const indexes = new Map();

    return title => {
        const key = `${title.kind} ${title.cpu} ${title.name}`;

        if (!indexes.has(key)) indexes.set(key, titles.push({...title, amount: 0}) - 1);
        return indexes.get(key);
    };
};

/**
 * The items of each lane, in order.
 * @type {(lanes: number, laneOf: Int32Array) => Int32Array[]}
 */
export const itemsByLane = (lanes, laneOf) => {
    const counts = new Int32Array(lanes);

    laneOf.forEach(lane => lane >= 0 && counts[lane]++);
    const items = Array.from(counts, count => new Int32Array(count));

    counts.fill(0);
    laneOf.forEach((lane, item) => lane >= 0 && (items[lane][counts[lane]++] = item));
    return items;
};

/**
 * @type {(count: number, beginOf: (item: number) => number, lengthOf: (item: number) => number,
 *         amountOf: (item: number) => number) => Pick<Lane, "begins" | "ends" | "before">}
 */
export const laneItems = (count, beginOf, lengthOf, amountOf) => {
    const begins = new Float64Array(count),
        ends = new Float64Array(count);
    const before = new Float64Array(count + 1);

    for (let item = 0; item < count; item++) {
        begins[item] = beginOf(item);
        ends[item] = begins[item] + lengthOf(item);
        before[item + 1] = before[item] + amountOf(item);
    }
    return {begins, ends, before};
};
