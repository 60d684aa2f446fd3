/* Works out what a view shows. */
import {findZoomed, makeGraph} from "./branches.js";
import {memo} from "./memo.js";
import {findFrames, matcher} from "./search.js";
import {openSheet} from "./sheet.js";
import {OWNER_FIELDS, sumSide} from "./sums.js";
import {NANOSECONDS} from "./wording.js";

/** @type {(sheet: Sheet) => boolean} */
export const hasTimes = ({sides}) =>
    sides.length === 1 && Boolean(sides[0].raw.trace || sides[0].raw.sliceBounds);

/**
 * The address has seconds, or cycles if their rate is unknown.
 * @type {(sheet: Sheet) => number}
 */
export const timeScale = ({sides: [{raw}]}) => (raw.sliceBounds || raw.rate ? NANOSECONDS : 1);

/** @type {(sheet: Sheet, from: string, until: string) => Stretch | null} */
export const parseStretch = (sheet, from, until) => {
    const stretch = {
        from: from ? Math.round(Number(from) * timeScale(sheet)) : -Infinity,
        until: until ? Math.round(Number(until) * timeScale(sheet)) : Infinity,
    };

    return (from || until) && stretch.from < stretch.until ? stretch : null;
};

/**
 * What this sheet does not have is ignored.
 * @type {(sheet: Sheet, view: View) => Narrowing}
 */
const readSelection = (sheet, view) => {
    /** @type {(field: OwnerField) => boolean} */
    const isChosen = field =>
        view[field] !== "" &&
        sheet.sides.some(({raw}) => raw.owners.some(owner => owner[field] === view[field]));

    return {
        owner: Object.fromEntries(OWNER_FIELDS.filter(isChosen).map(it => [it, view[it]])),
        range: hasTimes(sheet) ? parseStretch(sheet, view.from, view.until) : null,
    };
};

/** @type {(page: RawPage, view: View) => Scene} */
export const makeScene = (page, view) => {
    const sheet = openSheet(
        page.sheets.find(({sides}) => sides[0].measure === view.measure) || page.sheets[0],
    );
    const selection = memo(
        "selection",
        [sheet, view.from, view.until, ...OWNER_FIELDS.map(it => view[it])],
        () => readSelection(sheet, view),
    );
    const sums = memo("sums", [selection], () =>
        sheet.sides.map(side => sumSide(sheet, side, selection)),
    );
    const [own, other] = (
        view.inverted ? [view.callers, view.zoom] : [view.zoom, view.callers]
    ).map(path => JSON.stringify(path));
    const graph = memo("graph", [sums, view.inverted, view.widths, other], () =>
        makeGraph(sheet, sums, view),
    );
    const isMatch = view.search.trim() ? matcher(view.search) : null;
    const picked = sheet.frameIds.get(view.function) || null;

    return {
        page,
        view,
        sheet,
        selection,
        sums,
        graph,
        picked,
        isNarrowed: Boolean(selection.range) || Object.keys(selection.owner).length > 0,
        zoomed: memo("zoomed", [graph, own, view.group], () => findZoomed(graph, view)),
        matches: memo("matches", [graph, view.search], () => isMatch && findFrames(graph, isMatch)),
        picks: memo(
            "picks",
            [graph, picked],
            () => picked && findFrames(graph, it => it === picked),
        ),
    };
};
