/*
 * Starts the page. The build joins the modules into one script by dropping their imports, so an
 * import takes one line, each name at the top of a module is unique, and only this one runs code
 * of the others as it loads.
 */
import {drawChoices, listenToChoices} from "./choices.js";
import {loadPage} from "./data.js";
import {byId} from "./dom.js";
import {drawGraph, listenToGraph} from "./graph.js";
import {drawHeader, followNotesHeight} from "./header.js";
import {drawPanel, listenToPanel} from "./panel.js";
import {makeScene} from "./scene.js";
import {drawTable, listenToTable} from "./table.js";
import {followTheme} from "./theme.js";
import {drawTimeline} from "./timeline.js";
import {listenToTimeline} from "./timeline_input.js";
import {drawToolbar, listenToToolbar} from "./toolbar.js";
import {followView} from "./view.js";

/** @type {(page: RawPage) => void} */
const start = page => {
    /** @type {Scene} */
    let scene;
    const sceneNow = () => scene;
    const draw = () => {
        drawHeader(scene);
        drawChoices(scene);
        drawToolbar(scene);
        drawTable(scene, sceneNow);
        drawPanel(scene, sceneNow);
        drawTimeline(scene);
        drawGraph(scene);
    };

    followTheme(() => scene && draw());
    byId("report").hidden = false;
    followView(view => {
        scene = makeScene(page, view);
        draw();
    });
    [
        listenToChoices,
        listenToTimeline,
        listenToToolbar,
        listenToGraph,
        listenToTable,
        listenToPanel,
    ].forEach(listen => listen(sceneNow));
    followNotesHeight();
    window.addEventListener("resize", draw);
    byId("loading").remove();
};

loadPage()
    .then(start)
    .catch(error => {
        byId("loading").textContent =
            `This page cannot be read; it may have been cut short. ${error}`;
        throw error;
    });
