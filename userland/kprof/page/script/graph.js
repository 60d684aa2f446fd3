/* Draws the flame graph, and takes the pointer and the keys in it. */
import {totalOf, viewOfZoom} from "./branches.js";
import {changeOf, comparedValue, isComparison, trendOf} from "./change.js";
import {byId, element, fill, showTip} from "./dom.js";
import {describeBranches} from "./figures.js";
import {layOut, neighbourOf} from "./layout.js";
import {memo} from "./memo.js";
import {boxHolds} from "./search.js";
import {go} from "./view.js";
import {shareOf} from "./wording.js";

const LABEL_PIXELS = 26;
const ROW_PIXELS = 20; /* page.css has the same */

/** @type {Record<string, number[]>} */
const ARROW_MOVES = {ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1]};

/** @type {Map<EventTarget | null, Box>} */
let drawnBoxes = new Map();

/**
 * From -1 to 1, so that neighbours stand apart.
 * @type {(name: string) => number}
 */
const shadeOf = name => {
    let hash = 0;

    for (let at = 0; at < name.length; at++) hash = (hash * 31 + name.charCodeAt(at)) % 1009;
    return (hash % 21) / 10 - 1;
};

/** @type {(scene: Scene, box: Box) => {className: string, style: string}} */
const paintOf = (scene, {branches}) => {
    const [{frame}] = branches;

    if (!isComparison(scene)) {
        return branches.length > 1
            ? {className: "group", style: ""}
            : {className: frame.realm, style: `--shade: ${shadeOf(frame.name)}`};
    }
    const totals = [0, 1].map(side => totalOf(branches, side)),
        change = changeOf(scene, totals);
    const larger = Math.max(...totals.map((total, side) => comparedValue(scene, side, total)));

    return {
        className: trendOf(change) + (branches.length > 1 ? " group" : ""),
        style: `--strength: ${Math.sqrt(shareOf(Math.abs(change.size), larger)).toFixed(2)}`,
    };
};

/**
 * Null if it is too narrow to see.
 * @type {(scene: Scene, box: Box, pixels: number) => HTMLElement | null}
 */
const drawBox = (scene, box, pixels) => {
    const [{frame}] = box.branches,
        isSingle = box.branches.length === 1;
    const isMatch = scene.matches !== null && boxHolds(scene.matches, box);
    const isPicked = scene.picks !== null && boxHolds(scene.picks, box);

    if (box.width * pixels < 0.5 && !isMatch && !isPicked) return null;
    const {className, style} = paintOf(scene, box);
    const drawn = element(
        "div",
        isSingle && box.width * pixels >= LABEL_PIXELS ? frame.name : "",
        [
            "frame",
            className,
            box.kind,
            isMatch && "match",
            isPicked && "picked",
            isSingle && frame.isInlined && "inlined",
        ]
            .filter(Boolean)
            .join(" "),
    );

    drawn.style.cssText =
        `left: ${100 * box.left}%; width: ${100 * box.width}%;` + `--depth: ${box.depth}; ${style}`;
    drawn.tabIndex = box.branches[0] === scene.zoomed[0] ? 0 : -1;
    drawn.setAttribute("role", "button");
    return drawn;
};

/**
 * Scrolls only the graph.
 * @type {(drawn: Element) => void}
 */
const scrollToFrame = drawn => {
    const viewport = byId("viewport"),
        outer = viewport.getBoundingClientRect();
    const {top, bottom} = drawn.getBoundingClientRect();
    const [toRoot, fromRoot] = [3 * ROW_PIXELS, outer.height / 2];
    const [above, below] = viewport.classList.contains("inverted")
        ? [toRoot, fromRoot]
        : [fromRoot, toRoot];

    if (top < outer.top + above || bottom > outer.bottom - below)
        viewport.scrollTop +=
            above < below ? top - outer.top - above : bottom - outer.bottom + below;
};

/** @type {() => void} */
export const revealPicked = () => {
    const [widest] = [...byId("graph").querySelectorAll(".picked")].sort(
        (a, b) => b.clientWidth - a.clientWidth,
    );

    if (widest) {
        scrollToFrame(widest);
        widest.scrollIntoView({block: "nearest"});
    }
};

/** @type {(scene: Scene, pixels: number) => void} */
const drawBoxes = (scene, pixels) => {
    const graph = byId("graph"),
        viewport = byId("viewport");
    const hadFocus = graph.contains(document.activeElement);
    const boxes = memo("boxes", [scene.zoomed, pixels], () => layOut(scene, pixels));
    /* The viewport never shrinks, so that what lies below it stays in place. */
    const seen = memo("rows seen", [scene.sheet], () => ({rows: 0}));
    const rows = boxes.reduce((most, box) => Math.max(most, box.depth + 1), 0);

    drawnBoxes = new Map();
    for (const box of boxes) drawnBoxes.set(drawBox(scene, box, pixels), box);
    drawnBoxes.delete(null);
    seen.rows = Math.max(seen.rows, rows);
    viewport.classList.toggle("inverted", scene.graph.isInverted);
    viewport.style.height = `${seen.rows * ROW_PIXELS}px`;
    graph.style.height = `${rows * ROW_PIXELS}px`;
    fill(graph, /** @type {HTMLElement[]} */ ([...drawnBoxes.keys()]));
    showTip([]);
    const base = /** @type {HTMLElement} */ (graph.querySelector("[tabindex='0']"));

    memo("scroll", [scene.zoomed], () => base && scrollToFrame(base));
    if (hadFocus && base) base.focus({preventScroll: true});
};

/** @type {(scene: Scene, branches: Branch[]) => void} */
const showFigures = (scene, branches) =>
    fill(
        byId("figures"),
        describeBranches(scene, branches).map(line => element("span", line)),
    );

/** @type {(scene: Scene) => void} */
export const drawGraph = scene => {
    const pixels = Math.max(byId("graph").clientWidth, 1);

    memo("drawing", [scene.zoomed, scene.matches, scene.picks, scene.view.amounts, pixels], () => {
        drawBoxes(scene, pixels);
        showFigures(scene, scene.zoomed);
    });
};

/** @type {(scene: Scene, box: Box) => void} */
const zoomInto = (scene, {branches}) => {
    const [{frame}] = branches,
        isFunction = branches.length === 1 && !frame.isHidden;

    go({...viewOfZoom(scene.graph, branches), function: isFunction ? frame.id : ""});
};

/** @type {(scene: Scene, event: KeyboardEvent) => void} */
const onGraphKey = (scene, event) => {
    const box = drawnBoxes.get(event.target),
        move = ARROW_MOVES[event.key];

    if (!box || event.altKey || (!move && event.key !== "Enter" && event.key !== " ")) return;
    event.preventDefault();
    if (!move) {
        zoomInto(scene, box);
        return;
    }
    const next = neighbourOf(
        [...drawnBoxes.values()],
        box,
        move[0],
        scene.graph.isInverted ? -move[1] : move[1],
    );

    for (const [drawn, other] of drawnBoxes) {
        if (other === next) /** @type {HTMLElement} */ (drawn).focus();
    }
};

/** @type {(sceneNow: () => Scene) => void} */
export const listenToGraph = sceneNow => {
    const graph = byId("graph");

    graph.addEventListener("click", ({target}) => {
        const box = drawnBoxes.get(target);

        if (box) zoomInto(sceneNow(), box);
    });
    graph.addEventListener("pointermove", ({target, clientX, clientY}) => {
        const box = drawnBoxes.get(target);

        showTip(box ? describeBranches(sceneNow(), box.branches) : [], clientX, clientY);
    });
    graph.addEventListener("pointerleave", () => showTip([]));
    graph.addEventListener("focusin", ({target}) => {
        const box = drawnBoxes.get(target);

        if (box) showFigures(sceneNow(), box.branches);
    });
    graph.addEventListener("keydown", event => onGraphKey(sceneNow(), event));
};
