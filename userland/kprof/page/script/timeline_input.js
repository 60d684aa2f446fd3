/* The pointer, the wheel and the keys in the timeline. */
import {byId, fieldById, onClick, showTip} from "./dom.js";
import {timeScale} from "./scene.js";
import {showRange, shownStretch, timelineOf, within} from "./timeline.js";
import {LANE_PIXELS, describeTime, itemsBefore} from "./timeline_canvas.js";
import {adjust, go} from "./view.js";

const DRAG_PIXELS = 4;
const REACH_PIXELS = 3;
const SHORTEST_STRETCH = 10;
const WHEEL_PIXELS_TO_DOUBLE = 200;

/**
 * By how much a key stretches the view, and moves it.
 * @type {Record<string, number[]>}
 */
const TIMELINE_KEYS = {
    "+": [0.5, 0],
    "=": [0.5, 0],
    "-": [2, 0],
    ArrowLeft: [1, -0.2],
    ArrowRight: [1, 0.2],
};

/**
 * Rounded to what a pixel can tell.
 * @type {(scene: Scene, time: number, step?: number) => string}
 */
const timeText = ({sheet}, time, step = 1) => {
    const grain = 10 ** Math.max(0, Math.floor(Math.log10(step)));

    return String((Math.round(time / grain) * grain) / timeScale(sheet));
};

/** @type {(scene: Scene, stretch: Stretch) => Partial<View>} */
const viewOfStretch = (scene, {from, until}) => {
    const {whole} = timelineOf(scene),
        length = Math.max(until - from, SHORTEST_STRETCH);
    const start = Math.max(whole.from, Math.min(from, whole.until - length));

    return length >= whole.until - whole.from
        ? {start: "", end: ""}
        : {start: timeText(scene, start), end: timeText(scene, start + length)};
};

/**
 * The time at `pivot`, from 0 to 1, stays in place.
 * @type {(scene: Scene, factor: number, shift: number, pivot?: number) => void}
 */
const moveStretch = (scene, factor, shift, pivot = 0.5) => {
    const shown = shownStretch(scene),
        length = shown.until - shown.from;
    const from = shown.from + length * (pivot * (1 - factor) + shift);

    adjust(viewOfStretch(scene, {from, until: from + length * factor}));
};

/** @type {(scene: Scene, event: MouseEvent) => {part: number, time: number, step: number}} */
const pointedAt = (scene, {clientX}) => {
    const {left, width} = byId("lanes").getBoundingClientRect(),
        {from, until} = shownStretch(scene);
    const part = Math.max(0, Math.min(1, (clientX - left) / width));

    return {part, time: from + part * (until - from), step: (until - from) / width};
};

/** @type {(scene: Scene, event: MouseEvent) => string[]} */
const describePointed = (scene, event) => {
    const timeline = timelineOf(scene),
        {time, step} = pointedAt(scene, event);
    const lane =
        timeline.lanes[
            Math.floor((event.clientY - byId("lanes").getBoundingClientRect().top) / LANE_PIXELS)
        ];

    if (!lane) return [];
    const next = itemsBefore(lane, time);
    /** @type {(item: number) => number} */
    const distance = item => Math.max(lane.begins[item] - time, time - lane.ends[item], 0);
    const [nearest] = [next - 1, next]
        .filter(item => distance(item) <= REACH_PIXELS * step)
        .sort((a, b) => distance(a) - distance(b));

    return nearest === undefined
        ? [`${lane.name}, at ${describeTime(timeline, time, step)}`]
        : [
              `${lane.name}, at ${describeTime(timeline, lane.begins[nearest], 1)}`,
              ...lane.describe(nearest),
          ];
};

/** @type {(sceneNow: () => Scene) => void} */
const listenToDrags = sceneNow => {
    const area = byId("lane-area");
    /** @type {PointerEvent | null} */
    let pressed = null;
    /** @type {(event: PointerEvent) => Stretch | null} */
    const dragged = event => {
        if (!pressed || Math.abs(event.clientX - pressed.clientX) < DRAG_PIXELS) return null;
        const times = [pressed, event].map(it => pointedAt(sceneNow(), it).time);

        return {from: Math.min(...times), until: Math.max(...times)};
    };

    area.addEventListener("pointerdown", event => {
        pressed = event.button === 0 ? event : null;
        area.setPointerCapture(event.pointerId);
        showTip(describePointed(sceneNow(), event), event.clientX, event.clientY);
    });
    area.addEventListener("pointermove", event => {
        const scene = sceneNow(),
            range = dragged(event);

        showRange(range || scene.selection.range, shownStretch(scene));
        showTip(range ? [] : describePointed(scene, event), event.clientX, event.clientY);
    });
    area.addEventListener("pointerup", event => {
        const scene = sceneNow(),
            range = dragged(event),
            {step} = pointedAt(scene, event);

        pressed = null;
        if (range)
            go({
                from: timeText(scene, range.from, step),
                until: timeText(scene, range.until, step),
                group: "",
            });
    });
    area.addEventListener("pointercancel", () => {
        pressed = null;
        showRange(sceneNow().selection.range, shownStretch(sceneNow()));
    });
    area.addEventListener(
        "pointerleave",
        ({pointerType}) => pointerType === "touch" || showTip([]),
    );
};

/**
 * A plain wheel goes on scrolling the page.
 * @type {(scene: Scene, event: WheelEvent) => void}
 */
const onWheel = (scene, event) => {
    const sideways = event.shiftKey ? event.deltaX + event.deltaY : event.deltaX;

    if (event.ctrlKey || event.metaKey)
        moveStretch(
            scene,
            2 ** (event.deltaY / WHEEL_PIXELS_TO_DOUBLE),
            0,
            pointedAt(scene, event).part,
        );
    else if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY))
        moveStretch(scene, 1, sideways / byId("lanes").clientWidth);
    else return;
    event.preventDefault();
};

/** @type {(sceneNow: () => Scene) => void} */
export const listenToTimeline = sceneNow => {
    listenToDrags(sceneNow);
    byId("lane-area").addEventListener("wheel", event => onWheel(sceneNow(), event), {
        passive: false,
    });
    byId("lane-area").addEventListener("keydown", event => {
        const move = TIMELINE_KEYS[event.key];

        if (move && !event.ctrlKey && !event.metaKey && !event.altKey) {
            event.preventDefault();
            moveStretch(sceneNow(), move[0], move[1]);
        }
    });
    onClick("closer", () => moveStretch(sceneNow(), 0.5, 0));
    onClick("further", () => moveStretch(sceneNow(), 2, 0));
    onClick("earlier", () => moveStretch(sceneNow(), 1, -0.5));
    onClick("later", () => moveStretch(sceneNow(), 1, 0.5));
    onClick("whole", () => go({from: "", until: "", start: "", end: "", group: ""}));
    onClick("fit", () => {
        const scene = sceneNow(),
            {whole} = timelineOf(scene);

        go(viewOfStretch(scene, within(scene.selection.range || whole, whole)));
    });
    for (const field of ["from", "until"])
        byId(field).addEventListener("change", () =>
            go({[field]: fieldById(field).value.trim(), group: ""}),
        );
};
