/* Paints the timeline. The work grows with its pixels, and hardly with its events. */
import {byId} from "./dom.js";
import {NANOSECONDS, integer} from "./wording.js";

export const LANE_PIXELS = 18; /* page.css has the same */
const TICK_PIXELS = 110;
const LEAST_BAR_PIXELS = 4;
const MARK_LABEL_PIXELS = 50;

/**
 * How many of the lane's items begin before a time.
 * @type {(lane: Lane, time: number) => number}
 */
export const itemsBefore = ({begins}, time) => {
    let low = 0,
        high = begins.length;

    while (low < high) {
        const middle = (low + high) >> 1;

        if (begins[middle] < time) low = middle + 1;
        else high = middle;
    }
    return low;
};

/** @type {(lane: Lane, time: number) => number} */
export const amountBefore = (lane, time) => {
    const {begins, ends, before} = lane,
        count = itemsBefore(lane, time),
        last = count - 1;

    if (!count || ends[last] <= time) return before[count];
    return (
        before[last] +
        ((before[count] - before[last]) * (time - begins[last])) / (ends[last] - begins[last])
    );
};

/** @type {(id: string, height: number) => {pen: CanvasRenderingContext2D, width: number}} */
const clearCanvas = (id, height) => {
    const canvas = /** @type {HTMLCanvasElement} */ (byId(id)),
        width = canvas.clientWidth;
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

    canvas.style.height = `${height}px`;
    canvas.width = Math.round(width * devicePixelRatio);
    canvas.height = Math.round(height * devicePixelRatio);
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "11px system-ui, sans-serif";
    return {pen, width};
};

/** @type {(name: string) => string} */
const themeColour = name =>
    getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

/**
 * With enough digits to tell it from one that is `step` later.
 * @type {(timeline: Timeline, time: number, step: number) => string}
 */
export const describeTime = ({hasSeconds, whole}, time, step) => {
    const [scale, unit] = whole.until >= NANOSECONDS ? [NANOSECONDS, "s"] : [1e6, "ms"];
    const decimals = Math.ceil(Math.log10(scale / Math.max(step, 1)) - 1e-9);

    return hasSeconds
        ? `${(time / scale).toFixed(Math.max(0, decimals))} ${unit}`
        : `${integer(time)} cycles`;
};

/** @type {(timeline: Timeline, shown: Stretch) => void} */
const paintAxis = (timeline, {from, until}) => {
    const {pen, width} = clearCanvas("axis", LANE_PIXELS);
    const least = Math.max(1, ((until - from) * TICK_PIXELS) / Math.max(width, 1));
    const decade = 10 ** Math.floor(Math.log10(least));
    const step = decade * ([1, 2, 5].find(factor => factor * decade >= least) || 10);

    pen.fillStyle = themeColour("faint");
    for (let tick = 0; tick <= width / TICK_PIXELS; tick++) {
        const time = (Math.ceil(from / step) + tick) * step;
        const x = Math.round(((time - from) / (until - from)) * width);

        pen.fillRect(x, 4, 1, LANE_PIXELS);
        pen.fillText(describeTime(timeline, time, step), x + 4, 12);
    }
};

/**
 * A bar is as tall as its share of the pixel's time, but never too low to see.
 * @type {(pen: CanvasRenderingContext2D, lane: Lane, shown: Stretch, width: number) => void}
 */
const paintLane = (pen, lane, {from, until}, width) => {
    const step = (until - from) / width,
        room = LANE_PIXELS - 3;
    let before = amountBefore(lane, from),
        runStart = 0,
        runHeight = 0;

    for (let x = 0; x <= width; x++) {
        const next = amountBefore(lane, x === width - 1 ? until + 0.5 : from + (x + 1) * step);
        const share = Math.min(1, (next - before) / (step * lane.fullRate));
        const height =
            x < width && next > before ? Math.max(LEAST_BAR_PIXELS, Math.round(share * room)) : 0;

        if (height !== runHeight) {
            pen.fillRect(runStart, LANE_PIXELS - 1 - runHeight, x - runStart, runHeight);
            [runStart, runHeight] = [x, height];
        }
        before = next;
    }
};

/** @type {(pen: CanvasRenderingContext2D, lane: Lane, shown: Stretch, width: number) => void} */
const labelMarks = (pen, lane, {from, until}, width) => {
    const first = itemsBefore(lane, from),
        end = itemsBefore(lane, until);

    pen.fillStyle = themeColour("text");
    for (let item = first; item < end && end - first < width; item++) {
        const [x, next] = [lane.begins[item], item + 1 < end ? lane.begins[item + 1] : until].map(
            time => ((time - from) / (until - from)) * width,
        );
        const [label] = lane.describe(item);

        if (next - x >= Math.max(MARK_LABEL_PIXELS, pen.measureText(label).width + 8))
            pen.fillText(label, x + 4, LANE_PIXELS - 5);
    }
};

/** @type {(timeline: Timeline, shown: Stretch) => void} */
export const paintTimeline = (timeline, shown) => {
    const {pen, width} = clearCanvas("lanes", timeline.lanes.length * LANE_PIXELS);
    const line = themeColour("line");

    paintAxis(timeline, shown);
    for (const lane of timeline.lanes) {
        pen.fillStyle = line;
        pen.fillRect(0, LANE_PIXELS - 1, width, 1);
        pen.fillStyle = themeColour(lane.kind);
        paintLane(pen, lane, shown, width);
        if (lane.kind === "marks") labelMarks(pen, lane, shown, width);
        pen.translate(0, LANE_PIXELS);
    }
};
