/* The columns of the table of functions. The first with a number is what it is sorted by. */
import {isComparison} from "./change.js";
import {amountColumn, changeColumn, countColumn, countsColumn, nameColumn} from "./columns.js";
import {element} from "./dom.js";
import {callsOfFrame, isEstimated, knowsTotals, totalOfFrame} from "./sums.js";
import {briefly, integer, shareOf, showsBills, withUnit} from "./wording.js";

/** @type {(sums: Sums) => Column<Frame>} */
const callsColumn = sums => ({
    key: "calls",
    title: "Calls",
    hint: "All its calls. The recursive ones are among them.",
    value: frame => callsOfFrame(sums, frame),
    cell: frame => {
        const calls = callsOfFrame(sums, frame),
            recursive = sums.recursiveCalls[frame.index];

        return [
            calls ? integer(calls) : "",
            ...(recursive ? [element("div", `${integer(recursive)} recursive`, "faint")] : []),
        ];
    },
});

/** @type {(sums: Sums) => Column<Frame>[]} */
const billColumns = ({side: {raw}, frameTotal: {amount, count, max}}) => {
    /** @type {(key: string, title: string, value: (frame: Frame) => number) => Column<Frame>} */
    const single = (key, title, value) => ({
        key,
        title: withUnit(raw, title),
        value,
        cell: frame => [briefly(raw, value(frame))],
    });

    return [
        countColumn("bills", "Bills", ({index}) => count[index]),
        single("mean", "Mean", ({index}) => shareOf(amount[index], count[index])),
        single("max", "Max", ({index}) => max[index]),
    ];
};

/** @type {(sums: Sums) => boolean} */
const hasCalls = sums => sums.calls.some(Boolean) || sums.recursiveCalls.some(Boolean);

/** @type {(scene: Scene) => string} */
const estimatedSuffix = ({sheet}) => (sheet.sides.some(isEstimated) ? ", estimated" : "");

/** @type {(scene: Scene) => (Column<Frame> | false)[]} */
const ownColumns = scene => {
    const [sums] = scene.sums,
        {raw} = sums.side;

    return [
        amountColumn("self", "Self", raw, sums.whole, frame => sums.frameSelf[frame.index]),
        knowsTotals(scene) &&
            amountColumn("total", `Total${estimatedSuffix(scene)}`, raw, sums.whole, frame =>
                totalOfFrame(sums, frame),
            ),
        ...(showsBills(raw) ? billColumns(sums) : [hasCalls(sums) && callsColumn(sums)]),
    ];
};

/** @type {(scene: Scene) => (Column<Frame> | false)[]} */
const comparedColumns = scene => {
    const {sums} = scene;
    /** @type {(key: string, title: string, side: Sums) => Column<Frame>} */
    const selfColumn = (key, title, {side, whole, frameSelf}) =>
        amountColumn(key, title, side.raw, whole, frame => frameSelf[frame.index]);

    return [
        changeColumn("self", "Self change", scene, ({index}) =>
            sums.map(it => it.frameSelf[index]),
        ),
        selfColumn("old", "Old self", sums[1]),
        selfColumn("new", "New self", sums[0]),
        knowsTotals(scene) &&
            changeColumn("total", `Total change${estimatedSuffix(scene)}`, scene, frame =>
                sums.map(it => totalOfFrame(it, frame)),
            ),
        showsBills(sums[0].side.raw)
            ? countsColumn("bills", "Bills", ({index}) =>
                  sums.map(it => it.frameTotal.count[index]),
              )
            : sums.some(hasCalls) &&
              countsColumn("calls", "Calls", frame => sums.map(it => callsOfFrame(it, frame))),
    ];
};

/** @type {(scene: Scene) => Column<Frame>[]} */
export const functionColumns = scene => {
    const images = new Set(scene.sheet.frames.map(frame => frame.image).filter(Boolean));
    /** @type {(Column<Frame> | false)[]} */
    const columns = [
        nameColumn("Function", frame => frame),
        images.size > 1 &&
            !isComparison(scene) && {
                key: "image",
                title: "Image",
                className: "image",
                value: frame => frame.image,
                cell: frame => [frame.image],
            },
        ...(isComparison(scene) ? comparedColumns : ownColumns)(scene),
    ];

    return columns.flatMap(column => (column ? [column] : []));
};
