/* The panel of the chosen function. */
import {isComparison} from "./change.js";
import {drawCode} from "./code_view.js";
import {byId, element, enable, fill, onClick, showPressed} from "./dom.js";
import {billLine, callLines, comparedLines} from "./figures.js";
import {memo} from "./memo.js";
import {drawNeighbours} from "./neighbours.js";
import {pickFunction, zoomToWidest} from "./picking.js";
import {isEstimated, knowsTotals, totalOfFrame} from "./sums.js";
import {go} from "./view.js";
import {amountAndShare, present, provenance} from "./wording.js";

/** @type {(scene: Scene, frame: Frame) => string[]} */
const describeFunction = (scene, frame) => {
    const {sums} = scene,
        {index} = frame,
        {amount, count, max} = sums[0].frameTotal;
    /** @type {(title: string, amounts: number[]) => string} */
    const line = (title, amounts) =>
        isComparison(scene)
            ? comparedLines(scene, title, amounts).join(". ")
            : `${title}: ${amountAndShare(sums[0], amounts[0])}`;

    return present([
        provenance(frame),
        line(
            "Self",
            sums.map(it => it.frameSelf[index]),
        ),
        knowsTotals(scene) &&
            line(
                scene.sheet.sides.some(isEstimated) ? "Total, estimated" : "Total",
                sums.map(it => totalOfFrame(it, frame)),
            ),
        ...(isComparison(scene)
            ? []
            : [
                  billLine(sums[0].side.raw, amount[index], count[index], max[index]),
                  ...callLines(scene, frame),
              ]),
    ]);
};

/** @type {(scene: Scene, picked: Frame, sceneNow: () => Scene) => void} */
const fillPanel = (scene, picked, sceneNow) => {
    /**
     * The row that had the focus is gone.
     * @type {(frame: Frame) => void}
     */
    const follow = frame => {
        pickFunction(sceneNow(), frame);
        byId("picked-name").focus({preventScroll: true});
    };

    byId("picked-name").textContent = picked.name;
    fill(
        byId("picked-figures"),
        describeFunction(scene, picked).map(line => element("span", line)),
    );
    fill(byId("callers"), drawNeighbours(scene, picked, true, follow));
    fill(byId("callees"), drawNeighbours(scene, picked, false, follow));
    enable(
        "widest",
        scene.sums.some(({frameTotal}) => frameTotal.amount[picked.index]),
    );
};

/** @type {(scene: Scene, sceneNow: () => Scene) => void} */
export const drawPanel = (scene, sceneNow) => {
    const {picked, view, sums} = scene;

    byId("picked").hidden = !picked;
    if (!picked) return;
    memo("panel", [sums, picked, view.amounts], () => fillPanel(scene, picked, sceneNow));
    memo("listing", [sums, picked, view.code, scene.graph.side], () => {
        fill(byId("code"), drawCode(scene, picked));
        const hot = byId("code").querySelector(".hot");

        /* Put the first hot row in the middle of the box. */
        byId("code").scrollTop +=
            (hot || byId("code")).getBoundingClientRect().top -
            byId("code").getBoundingClientRect().top -
            byId("code").clientHeight / 2;
    });
    byId("code-tabs").hidden = !scene.page.code;
    showPressed("source", view.code !== "instructions");
    showPressed("instructions", view.code === "instructions");
};

/** @type {(sceneNow: () => Scene) => void} */
export const listenToPanel = sceneNow => {
    onClick("source", () => go({code: ""}));
    onClick("instructions", () => go({code: "instructions"}));
    onClick("close", () => {
        const row = byId("rows").querySelector("[tabindex='0']");

        go({function: ""});
        if (row instanceof HTMLElement) row.focus({preventScroll: true});
    });
    onClick("widest", () => {
        const scene = sceneNow();

        if (scene.picked) zoomToWidest(scene, scene.picked);
    });
};
