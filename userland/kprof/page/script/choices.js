/* The choice of measure, and of process, thread, CPU and key. */
import {byId, fieldById, fill, onClick} from "./dom.js";
import {memo} from "./memo.js";
import {timeScale} from "./scene.js";
import {OWNER_FIELDS, slicesIn} from "./sums.js";
import {go} from "./view.js";
import {amountAndShare, order, percent, present} from "./wording.js";

/** @type {(sheet: Sheet, field: OwnerField) => Map<string, number>} */
const amountsBy = (sheet, field) => {
    const amounts = new Map();

    sheet.sides.forEach(({raw, entries}, side) => {
        const sums = new Float64Array(raw.owners.length);

        for (let at = 0; side === 0 && at < entries.owner.length; at++)
            sums[entries.owner[at]] += entries.amount[at];
        raw.owners.forEach((owner, at) =>
            amounts.set(owner[field], (amounts.get(owner[field]) || 0) + sums[at]),
        );
    });
    return amounts;
};

/**
 * Where the two choices would be one, only one is offered.
 * @type {(sheet: Sheet, field: OwnerField) => boolean}
 */
const isRedundant = ({sides}, field) =>
    field === (sides.length > 1 ? "thread" : "process") &&
    sides.every(({raw}) => raw.owners.every(owner => owner.process === owner.thread));

/** @type {(sheet: Sheet, field: OwnerField) => void} */
const offerOwners = (sheet, field) => {
    const amounts = [...amountsBy(sheet, field)].sort(
        (a, b) =>
            (field === "cpu" ? Number(a[0]) - Number(b[0]) : b[1] - a[1]) || order(a[0], b[0]),
    );

    fill(byId(field), [
        new Option("all", ""),
        ...amounts.map(
            ([name, amount]) =>
                new Option(`${name} (${percent(amount, sheet.sides[0].whole)})`, name),
        ),
    ]);
    byId(`${field}-choice`).hidden = amounts.length < 2 || isRedundant(sheet, field);
};

/** @type {(scene: Scene) => string | false} */
const describeRange = ({sheet, selection: {range}}) => {
    const bounds = sheet.sides[0].raw.sliceBounds,
        scale = timeScale(sheet);

    if (!range) return false;
    const slices = bounds && slicesIn(bounds, range);
    const [from, until] = slices
        ? [bounds[slices.from - 1], bounds[slices.until - 1]]
        : [range.from, range.until];

    return present([
        isFinite(from) && `from ${from / scale}`,
        isFinite(until) && `until ${until / scale}`,
        scale > 1 ? "s" : "cycles",
    ]).join(" ");
};

/** @type {(scene: Scene) => string} */
const describeSelection = scene => {
    const [sums] = scene.sums;
    const parts = [
        ...Object.entries(scene.selection.owner).map(
            ([field, name]) => `${field === "cpu" ? "CPU" : field} ${name}`,
        ),
        describeRange(scene),
    ];

    return (
        `Only ${present(parts).join(", ")}: ` +
        `${amountAndShare({...sums, whole: sums.side.whole}, sums.whole)}. Shares are of that.` +
        (sums.side.raw.hasThreadTotals && scene.selection.owner.thread
            ? " Samples without a stack are under [none]; `kprof report --by thread` divides them."
            : "")
    );
};

/** @type {(scene: Scene) => void} */
export const drawChoices = scene => {
    const {page, sheet} = scene;

    memo("choices", [sheet], () => {
        fill(
            byId("measure"),
            page.sheets.map(({sides: [it]}) => new Option(it.measure, it.measure)),
        );
        byId("measure-choice").hidden = page.sheets.length < 2;
        byId("key-name").textContent = `Key (${sheet.sides[0].raw.keyName})`;
        OWNER_FIELDS.forEach(field => offerOwners(sheet, field));
    });
    fieldById("measure").value = sheet.sides[0].raw.measure;
    OWNER_FIELDS.forEach(field => (fieldById(field).value = scene.selection.owner[field] || ""));
    byId("selection").hidden = !scene.isNarrowed;
    byId("selected").textContent = scene.isNarrowed ? describeSelection(scene) : "";
};

/** @type {() => void} */
export const listenToChoices = () => {
    for (const field of ["measure", ...OWNER_FIELDS])
        byId(field).addEventListener("change", () =>
            go({[field]: fieldById(field).value, group: ""}),
        );
    onClick("everything", () =>
        go({process: "", thread: "", cpu: "", key: "", from: "", until: "", group: ""}),
    );
};
