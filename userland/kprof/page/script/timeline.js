/* The timeline: its names, the stretch that is shown, and the range that is chosen. */
import {button, byId, element, enable, fieldById, fill, showText} from "./dom.js";
import {CPUS_SHOWN_MAX} from "./lanes.js";
import {memo} from "./memo.js";
import {hasTimes, parseStretch, timeScale} from "./scene.js";
import {openSheet} from "./sheet.js";
import {sliceLanes} from "./slice_lanes.js";
import {paintTimeline} from "./timeline_canvas.js";
import {traceLanes, traceRemarks} from "./trace_lanes.js";
import {go} from "./view.js";
import {present} from "./wording.js";

/**
 * A stream's trace and its counts share one time.
 * @type {(scene: Scene) => Timeline}
 */
const makeTimeline = ({page, sheet, selection}) => {
    const [side] = sheet.sides,
        bounds = side.raw.sliceBounds;
    const traced = page.sheets.find(({sides: [{trace}]}) => trace && !trace.isBlocked);
    const trace = traced && traced.sides[0].trace;
    const lanes = [
        ...(bounds ? sliceLanes(side, bounds, selection.owner) : []),
        ...(traced && trace ? traceLanes(openSheet(traced), trace, selection.owner) : []),
    ];
    const from = lanes.length ? Math.min(...lanes.map(({begins}) => begins[0])) : 0;

    return {
        lanes,
        hasSeconds: timeScale(sheet) > 1,
        whole: {from, until: Math.max(from + 1, ...lanes.map(({ends}) => ends[ends.length - 1]))},
        remarks: present([
            ...(trace ? traceRemarks(sheet, trace) : []),
            Boolean(bounds) && "A stream's counts come in slices, so a range is rounded to those.",
            side.raw.cpus > CPUS_SHOWN_MAX &&
                `Choose a CPU to see one beyond the first ${CPUS_SHOWN_MAX}.`,
        ]),
    };
};

/** @type {(scene: Scene) => Timeline} */
export const timelineOf = scene => {
    const {cpu, thread} = scene.selection.owner;

    /* Both measures of a trace have the same lanes. */
    return memo("lanes", [scene.sheet.sides[0].raw.trace ? null : scene.sheet, cpu, thread], () =>
        makeTimeline(scene),
    );
};

/** @type {(stretch: Stretch, whole: Stretch) => Stretch} */
export const within = (stretch, whole) => ({
    from: Math.max(stretch.from, whole.from),
    until: Math.min(stretch.until, whole.until),
});

/** @type {(scene: Scene) => Stretch} */
export const shownStretch = scene => {
    const {whole} = timelineOf(scene);
    const shown = within(
        parseStretch(scene.sheet, scene.view.start, scene.view.end) || whole,
        whole,
    );

    return shown.from < shown.until ? shown : whole;
};

/** @type {(range: Stretch | null, shown: Stretch) => void} */
export const showRange = (range, shown) => {
    const {from, until} = within(range || shown, shown),
        {style} = byId("range");

    byId("range").hidden = !range || from >= until;
    style.left = `${(100 * (from - shown.from)) / (shown.until - shown.from)}%`;
    style.width = `${(100 * (until - from)) / (shown.until - shown.from)}%`;
};

/** @type {(lane: Lane, index: number, lanes: Lane[]) => HTMLElement} */
const drawLaneName = ({cpu, name, choice}, index, lanes) => {
    const isFirst = !index || lanes[index - 1].cpu !== cpu,
        row = element("div", "", isFirst ? "first" : "");
    const choose = () => {
        go({...choice, group: ""});
        const again = [...byId("lane-names").querySelectorAll("button")].find(
            it => it.textContent === name,
        );

        if (again) again.focus({preventScroll: true});
    };

    row.title = name;
    row.append(
        element("b", isFirst && cpu !== "[any]" ? `CPU ${cpu}` : ""),
        choice ? button(name, choose) : element("span", name),
    );
    return row;
};

/** @type {(scene: Scene) => void} */
export const drawTimeline = scene => {
    byId("timeline").hidden = !hasTimes(scene.sheet) || !timelineOf(scene).lanes.length;
    if (byId("timeline").hidden) return;
    const timeline = timelineOf(scene),
        shown = shownStretch(scene),
        {range} = scene.selection;

    memo("lane names", [timeline], () =>
        fill(byId("lane-names"), timeline.lanes.map(drawLaneName)),
    );
    memo(
        "painting",
        [
            timeline,
            shown.from,
            shown.until,
            byId("lanes").clientWidth,
            document.documentElement.dataset.theme,
        ],
        () => paintTimeline(timeline, shown),
    );
    showRange(range, shown);
    showText("timeline-remarks", timeline.remarks.join(" "));
    byId("time-unit").textContent = timeline.hasSeconds ? "s" : "cycles";
    fieldById("from").value = scene.view.from;
    fieldById("until").value = scene.view.until;
    showText(
        "range-problem",
        (scene.view.from || scene.view.until) && !range
            ? "A range takes two numbers, the second greater."
            : "",
    );
    enable("fit", range !== null);
    enable("whole", Boolean(range || scene.view.start || scene.view.end));
};
