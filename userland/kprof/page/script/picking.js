/* Chooses a function from a table, so that the graph shows it too. */
import {NO_ZOOM} from "./branches.js";
import {revealPicked} from "./graph.js";
import {findFrames} from "./search.js";
import {foundInZoom} from "./toolbar.js";
import {pathToNode} from "./tree.js";
import {go} from "./view.js";

/**
 * A function that only one side has is seen only in that side's widths.
 * @type {(scene: Scene, frame: Frame) => number}
 */
const sideThatHas = ({graph: {side}, sums}, frame) => {
    const other = sums.findIndex(({frameTotal}) => frameTotal.amount[frame.index]);

    return sums[side].frameTotal.amount[frame.index] || other < 0 ? side : other;
};

/** @type {(scene: Scene, frame: Frame) => void} */
export const pickFunction = (scene, frame) => {
    const side = sideThatHas(scene, frame);
    const isInSight =
        foundInZoom(
            scene,
            findFrames(scene.graph, other => other === frame),
        ) > 0;
    const isAnywhere = scene.sums[side].frameTotal.amount[frame.index] > 0;

    go({
        function: frame.id,
        widths: side ? "old" : "",
        ...(isInSight || !isAnywhere ? {} : NO_ZOOM),
    });
    revealPicked();
};

/** @type {(scene: Scene, frame: Frame) => void} */
export const zoomToWidest = (scene, frame) => {
    const {tree} = scene.sheet,
        side = sideThatHas(scene, frame),
        {amount} = scene.sums[side].total;
    let widest = 0;

    for (let node = 1; node < tree.size; node++) {
        if (tree.frame[node] === frame.index && amount[node] > (widest ? amount[widest] : 0))
            widest = node;
    }
    go({
        ...NO_ZOOM,
        zoom: pathToNode(scene.sheet, widest),
        inverted: "",
        widths: side ? "old" : "",
    });
    revealPicked();
};
