/* Kinds of column, for the tables of functions, of callers and of code. */
import {NOISE_HINT, changeOf, comparesAmounts, describeChange, hasNoise} from "./change.js";
import {trendOf} from "./change.js";
import {element} from "./dom.js";
import {briefly, integer, percent, provenance, shareOf, withUnit} from "./wording.js";

/** @type {<Row>(title: string, frameOf: (row: Row) => Frame) => Column<Row>} */
export const nameColumn = (title, frameOf) => ({
    key: "name",
    title,
    className: "name",
    value: row => frameOf(row).name,
    cell: row => {
        const frame = frameOf(row),
            name = element("span", frame.name, frame.realm);

        name.title = `${frame.name}\n${provenance(frame)}`;
        return [name];
    },
});

/**
 * Shares are of `whole`.
 * @type {<Row>(key: string, title: string, side: RawSide, whole: number,
 *              amountOf: (row: Row) => number) => Column<Row>}
 */
export const amountColumn = (key, title, side, whole, amountOf) => ({
    key,
    title: withUnit(side, title),
    value: amountOf,
    share: row => Math.min(1, shareOf(amountOf(row), whole)),
    cell: row => [
        briefly(side, amountOf(row)),
        " ",
        element("small", percent(amountOf(row), whole)),
    ],
});

/** @type {<Row>(key: string, title: string, countOf: (row: Row) => number) => Column<Row>} */
export const countColumn = (key, title, countOf) => ({
    key,
    title,
    value: countOf,
    cell: row => (countOf(row) ? [integer(countOf(row))] : []),
});

/**
 * The new count, then the old.
 * @type {<Row>(key: string, title: string, countsOf: (row: Row) => number[]) => Column<Row>}
 */
export const countsColumn = (key, title, countsOf) => ({
    key,
    title,
    value: row => Math.abs(countsOf(row)[0] - countsOf(row)[1]),
    cell: row =>
        countsOf(row).some(Boolean) ? [countsOf(row).map(integer).reverse().join(" \u2192 ")] : [],
});

/**
 * @type {<Row>(key: string, title: string, scene: Scene,
 *              amountsOf: (row: Row) => number[]) => Column<Row>}
 */
export const changeColumn = (key, title, scene, amountsOf) => ({
    key,
    title: comparesAmounts(scene) ? title : `${title} (points)`,
    hint: hasNoise(scene) ? NOISE_HINT : "",
    value: row => Math.abs(changeOf(scene, amountsOf(row)).size),
    cell: row => {
        const change = changeOf(scene, amountsOf(row));

        return [element("span", describeChange(scene, change), `change ${trendOf(change)}`)];
    },
});
