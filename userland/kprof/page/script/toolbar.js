/* The controls above the graph, and what they have to say. */
import {NO_ZOOM, stacksThrough, totalOf} from "./branches.js";
import {comparesAmounts, hasNoise, isComparison} from "./change.js";
import {byId, enable, fieldById, onClick, showPressed, showText} from "./dom.js";
import {memo} from "./memo.js";
import {amountFound} from "./search.js";
import {adjust, go} from "./view.js";
import {amountAndShare, percent} from "./wording.js";

/** @type {(view: View) => boolean} */
const isZoomed = view => Boolean(view.zoom.length || view.callers.length || view.group);

/** @type {(scene: Scene, finding: Finding) => number} */
export const foundInZoom = ({graph, zoomed}, finding) =>
    amountFound(finding, graph.selves[graph.side], stacksThrough(graph, zoomed));

/** @type {(scene: Scene) => string} */
const describeMatches = scene => {
    const {
        matches,
        graph: {side},
        sums,
        view,
    } = scene;

    if (!matches) return view.search.trim() && "Not a valid regular expression";
    if (!matches.isFound.includes(1)) return "No name matches";
    const all = `Matched: ${amountAndShare(sums[side], amountFound(matches, sums[side].self))}`;

    return isZoomed(view)
        ? `${all} in all, and ` +
              `${percent(foundInZoom(scene, matches), totalOf(scene.zoomed, side))} of the zoom`
        : all;
};

/** @type {(scene: Scene) => string} */
const describeOtherZoom = ({view}) => {
    const path = view.inverted ? view.zoom : [...view.callers].reverse();
    const shown = path.length > 4 ? [...path.slice(0, 1), "\u2026", ...path.slice(-3)] : path;

    return path.length
        ? `Only the stacks that ${view.inverted ? "begin" : "end"} with ` +
              `${shown.join(" \u203a ")}, as zoomed.`
        : "";
};

/** @type {(scene: Scene) => void} */
export const drawToolbar = scene => {
    const {view} = scene;

    if (fieldById("search").value !== view.search) fieldById("search").value = view.search;
    memo("matched", [scene.matches, scene.zoomed, view.search], () => {
        byId("matched").textContent = describeMatches(scene);
    });
    showPressed("invert", Boolean(view.inverted));
    showPressed("old-widths", view.widths === "old");
    showPressed("amounts", comparesAmounts(scene));
    enable("reset", isZoomed(view));
    showText("within", describeOtherZoom(scene));
    byId("legend").hidden = isComparison(scene);
    byId("trends").hidden = byId("old-widths").hidden = !isComparison(scene);
    byId("amounts").hidden = !scene.sheet.raw.hasCommonUnit;
    byId("level").textContent = hasNoise(scene) ? "within the noise" : "the same";
};

/** @type {(sceneNow: () => Scene) => void} */
export const listenToToolbar = sceneNow => {
    const search = fieldById("search");

    /* Back undoes a search as a whole, and not letter by letter. */
    search.addEventListener("input", () =>
        (sceneNow().view.search && search.value ? adjust : go)({search: search.value}),
    );
    onClick("invert", () => go({inverted: sceneNow().view.inverted ? "" : "1", group: ""}));
    onClick("old-widths", () => go({widths: sceneNow().view.widths ? "" : "old", group: ""}));
    onClick("amounts", () => go({amounts: sceneNow().view.amounts ? "" : "1"}));
    onClick("reset", () => go(NO_ZOOM));
    document.addEventListener("keydown", event => {
        if (event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement)
            return;
        if (event.key === "Escape") {
            go(NO_ZOOM);
        } else if (event.key === "/") {
            event.preventDefault();
            search.focus();
        }
    });
};
