/* The page's title, its summary, and the notes. */
import {comparesAmounts, isComparison} from "./change.js";
import {byId, element, fill, showText} from "./dom.js";
import {memo} from "./memo.js";
import {isEstimated} from "./sums.js";
import {DOT, counted, duration, integer, isTimed, measured, present} from "./wording.js";

const BUILD_ID_DIGITS = 12;

/** @type {(side: Side) => string} */
const describeSide = ({raw, whole}) => {
    const rate = raw.rate ? ` at ${integer(raw.rate)} Hz` : "";
    const how = raw.isSampled ? rate : `, ${raw.rate || raw.isCpuTime ? "timed" : "exact"}`;
    const ofCpu = raw.isCpuTime ? " of CPU time" : "";

    return present([
        !raw.isCpuTime && raw.measure,
        measured(raw, whole) + (isTimed(raw) ? ofCpu : "") + how,
        raw.isSampled && raw.rate > 0 && duration(whole / raw.rate) + ofCpu,
        raw.cpus > 0 && counted(raw.cpus, "CPU"),
        raw.buildId && `build ${raw.buildId.slice(0, BUILD_ID_DIGITS)}`,
    ]).join(DOT);
};

/**
 * The old side first.
 * @type {(sheet: Sheet, textsOf: (side: Side) => string[]) => string[]}
 */
const ofEachSide = ({sides}, textsOf) =>
    sides.length === 1
        ? textsOf(sides[0])
        : [
              ...textsOf(sides[1]).map(text => `old: ${text}`),
              ...textsOf(sides[0]).map(text => `new: ${text}`),
          ];

/** @type {(side: Side) => string[]} */
const notesOf = ({raw}) =>
    present([
        ...raw.notes,
        Boolean(raw.trace && raw.trace.isPruned) &&
            "Lost: there are too many different stacks; the later ones' time is their callers'.",
    ]);

/** @type {(sheet: Sheet) => void} */
const drawTitle = sheet => {
    /** @type {(name: "kernel" | "profile") => string} */
    const both = name =>
        [...new Set(sheet.sides.map(({raw}) => raw[name]))].reverse().join(" \u2192 ");

    byId("kernel").textContent = both("kernel");
    byId("profile-name").textContent = both("profile");
    document.title = [both("kernel"), both("profile"), "kprof"].join(DOT);
    fill(
        byId("summary"),
        ofEachSide(sheet, side => [describeSide(side)]).map(it => element("div", it)),
    );
    fill(
        byId("notes"),
        ofEachSide(sheet, notesOf).map(note => element("li", note)),
    );
};

/** @type {(scene: Scene) => void} */
export const drawHeader = scene => {
    const {sheet} = scene,
        [{raw}] = sheet.sides,
        hasAmounts = sheet.sides.some(side => side.whole);

    memo("title", [sheet], () => drawTitle(sheet));
    showText(
        "caveats",
        present([
            ...ofEachSide(sheet, side => side.raw.caveats),
            isComparison(scene) &&
                comparesAmounts(scene) &&
                "Amounts are compared, so both runs must have done the same work.",
            comparesAmounts(scene) &&
                raw.isCpuTime &&
                !raw.rate &&
                "Neither profile knows its clock's rate; the two rates are taken to be equal.",
        ]).join(" "),
    );
    byId("empty").hidden = hasAmounts || raw.isFiltered || !raw.isCpuTime;
    byId("stackless").hidden = !sheet.sides.some(side => side.whole && isEstimated(side));
    byId("flame").hidden = !hasAmounts;
    byId("functions").hidden = sheet.frames.every(frame => frame.isHidden);
};

/**
 * So that nothing is scrolled to beneath the notes.
 * @type {() => void}
 */
export const followNotesHeight = () =>
    new ResizeObserver(() => {
        document.documentElement.style.scrollPaddingTop = `${byId("notes").offsetHeight + 8}px`;
    }).observe(byId("notes"));
