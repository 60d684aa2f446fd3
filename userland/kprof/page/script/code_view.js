/* A function's source lines or instructions, with their counts. */
import {isComparison} from "./change.js";
import {countCode} from "./code_counts.js";
import {amountColumn, countColumn} from "./columns.js";
import {codeAt} from "./data.js";
import {element} from "./dom.js";
import {drawGrid} from "./grid.js";
import {memo} from "./memo.js";
import {isEstimated} from "./sums.js";
import {integer, present, showsBills} from "./wording.js";

const LINES_AROUND = 3; /* sources.c has the same */
const CODE_ROWS_MAX = 1500;

/**
 * @typedef {import("./code_counts.js").CodeCounts} ListingCounts
 * @typedef {{place: string, text: string, self: number, total: number, bills: number,
 *            calls: number, runs: number}} CodeRow
 */

/** @type {(place: string, text: string, counts: ListingCounts, rows: number[]) => CodeRow} */
const codeRow = (place, text, {self, total, calls, runs}, rows) => {
    /** @type {(numbers: Float64Array) => number} */
    const sum = numbers => rows.reduce((before, row) => before + numbers[row], 0);

    return {
        place,
        text,
        self: sum(self),
        total: sum(total.amount),
        bills: sum(total.count),
        calls: sum(calls),
        runs: rows.reduce((most, row) => Math.max(most, runs[row]), 0),
    };
};

/** @type {(row: CodeRow) => boolean} */
const isCounted = row => Boolean(row.total || row.bills || row.calls || row.runs);

/** @type {(sums: Sums, whole: number, titles: string[], rows: CodeRow[]) => HTMLElement[]} */
const drawCodeRows = ({side: {raw}}, whole, [placeTitle, textTitle], all) => {
    const rows = all.length > CODE_ROWS_MAX ? all.filter(isCounted).slice(0, CODE_ROWS_MAX) : all;
    /** @type {(key: "self" | "total", title: string) => Column<CodeRow>} */
    const amounts = (key, title) => {
        const column = amountColumn(
            key,
            title,
            raw,
            whole,
            (/** @type {CodeRow} */ row) => row[key],
        );

        return {...column, cell: row => (row[key] ? column.cell(row) : [])};
    };
    /** @type {(key: "bills" | "calls" | "runs", title: string) => Column<CodeRow>[]} */
    const counts = (key, title) =>
        rows.some(row => row[key]) ? [countColumn(key, title, row => row[key])] : [];
    const table = drawGrid(
        [
            ...(rows.some(row => row.self) ? [amounts("self", "Self")] : []),
            ...(rows.some(row => row.total !== row.self) ? [amounts("total", "Total")] : []),
            ...(showsBills(raw) ? counts("bills", "Bills") : []),
            ...counts("calls", "Calls"),
            ...counts("runs", "Runs"),
            {key: "place", title: placeTitle, className: "faint", cell: row => [row.place]},
            {key: "text", title: textTitle, className: "text", cell: row => [row.text]},
        ],
        rows,
    );

    rows.forEach((row, at) =>
        table.tBodies[0].rows[at].classList.toggle("hot", row.total >= whole / 10 && whole > 0),
    );
    return rows === all
        ? [table]
        : [
              table,
              element(
                  "p",
                  `Of ${integer(all.length)} rows, these ${integer(rows.length)} have counts.`,
                  "faint",
              ),
          ];
};

/** @type {(counts: ListingCounts) => CodeRow[]} */
const instructionRows = counts =>
    counts.listing.rows.map(([offset, , line, text], row) => {
        const address = (BigInt(counts.listing.address) + BigInt(offset)).toString(16);

        return codeRow(line ? String(line) : "", `${address}:  ${text}`, counts, [row]);
    });

/** @type {(file: RawFile, number: number, counts: ListingCounts) => CodeRow[]} */
const sourceRows = (file, number, counts) => {
    /** @type {Map<number, number[]>} */
    const rowsOfLines = new Map();
    const texts = new Map(file.lines);

    counts.listing.rows.forEach(([, own, line], row) => {
        for (
            let near = line - LINES_AROUND;
            own === number && near <= line + LINES_AROUND;
            near++
        ) {
            if (!rowsOfLines.has(near) && (near === line || texts.has(near)))
                rowsOfLines.set(near, []);
        }
        if (own === number) /** @type {number[]} */ (rowsOfLines.get(line)).push(row);
    });
    return [...rowsOfLines]
        .sort((a, b) => a[0] - b[0])
        .flatMap(([line, rows], at, lines) => [
            ...(at && lines[at - 1][0] < line - 1 ? [codeRow("\u22ee", "", counts, [])] : []),
            codeRow(String(line), texts.get(line) || "", counts, rows),
        ]);
};

/** @type {(file: RawFile) => string} */
const fileTitle = ({path, isFound, isNewer}) =>
    path +
    (isFound ? "" : " (not found)") +
    (isNewer ? " (newer than the ELF file, so its lines may have moved)" : "");

/** @type {(scene: Scene, code: RawCode, counts: ListingCounts, whole: number) => HTMLElement[]} */
const drawListing = (scene, code, counts, whole) => {
    const sums = scene.sums[scene.graph.side],
        {rows, problem} = counts.listing;
    const files = [...new Set(rows.map(row => row[1]))].filter(Boolean);
    const wantsSource = scene.view.code !== "instructions";

    if (wantsSource && files.length) {
        return files.flatMap(number =>
            drawCodeRows(
                sums,
                whole,
                ["Line", fileTitle(code.files[number - 1])],
                sourceRows(code.files[number - 1], number, counts),
            ),
        );
    }
    return [
        ...present([
            wantsSource && "There are no source lines for it; compile with -g.",
            problem || false,
        ]).map(remark => element("p", remark, "faint")),
        ...drawCodeRows(sums, whole, ["Line", "Instruction"], instructionRows(counts)),
    ];
};

/** @type {(scene: Scene) => string} */
const codeRemarks = scene => {
    const {side} = scene.sums[scene.graph.side],
        {raw} = side;

    return present([
        isComparison(scene) && `This is the ${scene.graph.side ? "old" : "new"} profile.`,
        raw.isByFunction
            ? "This measure knows the function, but not the instruction."
            : `Shares are of this function's ${isEstimated(side) ? "own code" : "total"}.`,
        scene.isNarrowed &&
            raw.callsFrom.count[1] + raw.blockRuns.count[1] > 0 &&
            "Calls and runs are those of the whole profile.",
    ]).join(" ");
};

/** @type {(scene: Scene, picked: Frame) => HTMLElement[]} */
export const drawCode = (scene, picked) => {
    const place = scene.page.code,
        sums = scene.sums[scene.graph.side];

    if (!place) return [element("p", "This page was made with --no-source.", "faint")];
    const code = memo("code", [], () => codeAt(place));
    const listings = countCode(code, sums, scene.sheet.tree, picked);

    if (!listings.length) return [element("p", "No code is known for it.", "faint")];
    return [
        ...listings.flatMap(counts => {
            if (!counts)
                return [
                    element(
                        "p",
                        "The page has no room for this code; `kprof annotate` prints it.",
                        "faint",
                    ),
                ];
            return [
                ...(listings.length > 1 || picked.isInlined
                    ? [element("h3", `In ${counts.listing.name}`)]
                    : []),
                ...drawListing(scene, code, counts, sums.frameTotal.amount[picked.index]),
            ];
        }),
        element("p", codeRemarks(scene), "faint"),
    ];
};
