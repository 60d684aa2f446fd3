/* A table whose rows can be reached and chosen by keyboard. */
import {element} from "./dom.js";

/** @type {<Row>(column: Column<Row>, row: Row) => HTMLElement} */
const drawCell = (column, row) => {
    const cell = element("td", "", column.className);

    cell.append(...column.cell(row));
    if (column.share) cell.style.setProperty("--share", `${(100 * column.share(row)).toFixed(2)}%`);
    return cell;
};

/** @type {<Row>(columns: Column<Row>[], rows: Row[]) => HTMLTableElement} */
export const drawGrid = (columns, rows) => {
    const table = document.createElement("table"),
        titles = table.createTHead().insertRow();
    const body = table.createTBody();

    for (const column of columns) {
        const title = element("th", column.title, column.className);

        title.dataset.key = column.key;
        title.title = column.hint || "";
        titles.append(title);
    }
    for (const row of rows) {
        const line = element("tr");

        line.append(...columns.map(column => drawCell(column, row)));
        body.append(line);
    }
    return table;
};

/** @type {Record<string, number>} */
const ROW_MOVES = {
    ArrowUp: -1,
    ArrowDown: 1,
    PageUp: -10,
    PageDown: 10,
    Home: -Infinity,
    End: Infinity,
};

/**
 * Tab stops at one row, and the arrows lead on.
 * @type {(table: HTMLTableElement, choose: (index: number) => void) => void}
 */
export const makeChoosable = (table, choose) => {
    const lines = [...table.tBodies[0].rows];

    lines.forEach((line, index) => {
        line.tabIndex = index ? -1 : 0;
        line.addEventListener("click", () => choose(index));
        line.addEventListener("focus", () =>
            lines.forEach(it => (it.tabIndex = it === line ? 0 : -1)),
        );
        line.addEventListener("keydown", event => {
            const move = ROW_MOVES[event.key];

            if (move) lines[Math.max(0, Math.min(lines.length - 1, index + move))].focus();
            else if (event.key === "Enter" || event.key === " ") choose(index);
            else return;
            event.preventDefault();
        });
    });
};
