/* The table of functions. */
import {NOISE_HINT, hasNoise, isComparison} from "./change.js";
import {button, byId, fill, onClick} from "./dom.js";
import {functionColumns} from "./function_columns.js";
import {drawGrid, makeChoosable} from "./grid.js";
import {memo} from "./memo.js";
import {pickFunction} from "./picking.js";
import {callsOfFrame, hasTimedCalls, totalOfFrame} from "./sums.js";
import {go} from "./view.js";
import {counted, integer, order, present} from "./wording.js";

const FIRST_ROWS = 100;

/** @type {(scene: Scene) => Frame[]} */
const listedFunctions = ({sheet, sums, matches, isNarrowed}) => {
    /** @type {(frame: Frame) => boolean} */
    const isActive = frame =>
        sums.some(
            it =>
                it.frameTotal.amount[frame.index] ||
                it.frameTotal.count[frame.index] ||
                (!isNarrowed && callsOfFrame(it, frame)),
        );

    return sheet.frames.filter(
        frame =>
            !frame.isHidden &&
            (!matches || matches.isFound[frame.index]) &&
            (!isNarrowed || isActive(frame)),
    );
};

/**
 * A key sorts text up and numbers down; after a "-", the other way.
 * @type {(columns: Column<Frame>[], sort: string) => {column: Column<Frame>, isDown: boolean}}
 */
const sortingOf = (columns, sort) => {
    const column =
        columns.find(({key}) => key === sort.replace(/^-/, "")) ||
        columns.filter(({key}) => key === "self")[0];

    return {column, isDown: Boolean(column.className) === sort.startsWith("-")};
};

/** @type {(scene: Scene, columns: Column<Frame>[]) => Frame[]} */
const sortedFunctions = (scene, columns) => {
    const {
        column: {value},
        isDown,
    } = sortingOf(columns, scene.view.sort);

    return listedFunctions(scene)
        .map(frame => ({
            frame,
            key: value ? value(frame) : 0,
            total: totalOfFrame(scene.sums[0], frame),
        }))
        .sort(
            (a, b) =>
                (isDown ? -1 : 1) * order(a.key, b.key) ||
                b.total - a.total ||
                order(a.frame.name, b.frame.name),
        )
        .map(({frame}) => frame);
};

/** @type {(table: HTMLTableElement, columns: Column<Frame>[], sort: string) => void} */
const makeSortable = (table, columns, sort) => {
    const {column, isDown} = sortingOf(columns, sort);

    table.querySelectorAll("th").forEach((title, index) => {
        const {key} = columns[index],
            isSorted = columns[index] === column;

        fill(title, [
            button(columns[index].title, () => {
                go({sort: isSorted && !sort.startsWith("-") ? `-${key}` : key});
                byId("rows").querySelectorAll("button")[index].focus();
            }),
        ]);
        if (isSorted) title.setAttribute("aria-sort", isDown ? "descending" : "ascending");
    });
};

/** @type {(scene: Scene, shown: number, listed: number) => string} */
const tableFooter = (scene, shown, listed) =>
    present([
        `${integer(shown)} of ${counted(listed, "function")}.`,
        isComparison(scene) && hasNoise(scene) && NOISE_HINT,
        scene.isNarrowed &&
            scene.sheet.sides.some(it => it.edges.length && !hasTimedCalls(it.raw)) &&
            "Calls are those of the whole profile.",
    ]).join(" ");

/** @type {(scene: Scene) => {rows: number}} */
const tableLength = ({sums, view}) =>
    memo("length", [sums, view.search], () => ({rows: FIRST_ROWS}));

/** @type {(scene: Scene, sceneNow: () => Scene) => void} */
export const drawTable = (scene, sceneNow) => {
    const {view} = scene,
        {rows} = tableLength(scene);
    const {table, shown} = memo(
        "table",
        [scene.sums, view.search, view.sort, view.amounts, rows],
        () => {
            const columns = functionColumns(scene),
                listed = sortedFunctions(scene, columns);
            const first = listed.slice(0, rows),
                grid = drawGrid(columns, first);

            makeSortable(grid, columns, view.sort);
            makeChoosable(grid, index => pickFunction(sceneNow(), first[index]));
            fill(byId("rows"), [grid]);
            byId("shown").textContent = tableFooter(scene, first.length, listed.length);
            byId("more").hidden = first.length === listed.length;
            return {table: grid, shown: first};
        },
    );

    [...table.tBodies[0].rows].forEach((line, index) =>
        line.classList.toggle("picked", shown[index] === scene.picked),
    );
};

/** @type {(sceneNow: () => Scene) => void} */
export const listenToTable = sceneNow =>
    onClick("more", () => {
        tableLength(sceneNow()).rows *= 2;
        drawTable(sceneNow(), sceneNow);
    });
