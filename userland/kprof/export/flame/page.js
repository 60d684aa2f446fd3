"use strict";

const NARROW_PIXELS = 3;
const GROUP_PIXELS = 60;
const LABEL_PIXELS = 26;
const BOXES_MAX = 4000;
const PAGE_ROWS = 100;

const byId = id => document.getElementById(id);
const profile = JSON.parse(byId("profile").textContent);

/* The profile */

const allFunctions = profile.functions.map(
    ([name, realm, image, address, inlined, self, total, calls, recursiveCalls, hidden]) => ({
        name, realm, address, inlined, self, total, calls, recursiveCalls, hidden,
        image: (profile.images[image] || "").split("/").pop(),
    }));
const functions = allFunctions.filter(frame => !frame.hidden);
const allFrames = allFunctions.concat(profile.processes.map(name => ({name, realm: "process"})));

/* Three numbers a node: parent, frame and own ticks. Parents come first; node 0 is the root. */
function readCallTree(numbers) {
    const nodes = [];

    for (let at = 0; at < numbers.length; at += 3) {
        nodes.push({
            parent: at ? nodes[numbers[at]] : null,
            frame: allFrames[numbers[at + 1]] || {name: "all", realm: "root"},
            self: numbers[at + 2],
            total: numbers[at + 2],
            count: at && profile.bills ? profile.bills[at / 3 * 2 - 2] : 0,
            max: at && profile.bills ? profile.bills[at / 3 * 2 - 1] : 0,
            children: [],
            covered: false,
        });
    }
    for (let index = nodes.length - 1; index > 0; index--) {
        nodes[index].parent.total += nodes[index].total;
        nodes[index].parent.count += nodes[index].count;
        nodes[index].parent.max = Math.max(nodes[index].parent.max, nodes[index].max);
        nodes[index].parent.children.push(nodes[index]);
    }
    return nodes;
}

const nodes = readCallTree(profile.nodes);
const callRoot = nodes[0];
const ticks = callRoot.total;

/*
 * The inverted tree can be far larger, so it grows only where it is drawn. A node's `walks` are the
 * stacks through it, each with the call-tree node that comes next on the way out.
 */
const invertedRoot = {
    parent: null,
    frame: callRoot.frame,
    total: ticks,
    walks: nodes.filter(node => node.self).map(node => ({next: node, ticks: node.self})),
};

function growCallers(parent) {
    const callers = new Map();

    for (const walk of parent.walks) {
        const frame = walk.next.frame;

        if (walk.next === callRoot)
            continue;
        if (!callers.has(frame))
            callers.set(frame, {parent, frame, total: 0, walks: []});
        callers.get(frame).total += walk.ticks;
        callers.get(frame).walks.push(walk);
        walk.next = walk.next.parent;
    }
    parent.walks = null;
    return [...callers.values()];
}

const compare = (a, b) => (a > b) - (a < b);

function childrenOf(node) {
    if (!node.sorted) {
        node.sorted = node.children || growCallers(node);
        node.sorted.sort((a, b) => b.total - a.total || compare(a.frame.name, b.frame.name));
    }
    return node.sorted;
}

/* A stack counts once, however many of its frames match. */
function matchedTicks() {
    let sum = 0;

    for (const node of nodes) {
        node.covered = node.parent !== null && (node.parent.covered || node.frame.matches);
        if (node.covered)
            sum += node.self;
    }
    return sum;
}

const state = {
    root: callRoot,
    zoom: [callRoot], /* the siblings that fill the width */
    graphRows: 0,
    picked: null,
    listed: functions,
    sortKey: "self",
    descending: true,
    tableRows: PAGE_ROWS,
};

/* Text */

const integers = new Intl.NumberFormat("en-US", {maximumFractionDigits: 0});
const count = (number, noun) => `${integers.format(number)} ${noun}${number === 1 ? "" : "s"}`;
const percent = part => `${(ticks ? 100 * part / ticks : 0).toFixed(2)}%`;
const measured = part => ["samples", "cycles"].includes(profile.unit)
    ? count(part, profile.unit.slice(0, -1)) : `${integers.format(part)} ${profile.unit}`;
const amount = part => `${measured(part)} (${percent(part)})`;
const totalOf = siblings => siblings.reduce((sum, node) => sum + node.total, 0);

function duration(part) {
    const seconds = part / profile.rate;

    return seconds < 1 ? `${(1000 * seconds).toFixed(2)} ms` : `${seconds.toFixed(2)} s`;
}

/* Names reach the page only through here, as text and never as markup. */
function element(tag, text, className) {
    const made = document.createElement(tag);

    made.textContent = text;
    if (className)
        made.className = className;
    return made;
}

function fill(parent, children) {
    const fragment = document.createDocumentFragment();

    children.forEach(child => fragment.appendChild(child));
    parent.textContent = "";
    parent.appendChild(fragment);
}

function provenance(frame) {
    const address = frame.address !== "0x0" && frame.address;

    return [frame.realm, frame.inlined && "inlined", frame.image, address]
        .filter(Boolean).join(" \u00b7 ");
}

/* The graph */

function ancestorsOf(node) {
    const ancestors = [];

    for (let above = node.parent; above; above = above.parent)
        ancestors.push(above);
    return ancestors.reverse();
}

/* A box holds one node, or a group of siblings that are each too narrow to see. */
function layOut(pixels, narrowPixels) {
    const ancestors = ancestorsOf(state.zoom[0]);
    const boxes = ancestors.map(
        (node, depth) => ({nodes: [node], depth, left: 0, width: 1, ancestor: true}));
    const whole = totalOf(state.zoom);
    const pending = [{siblings: state.zoom, depth: ancestors.length, left: 0}];

    while (pending.length) {
        let {siblings, depth, left} = pending.pop();
        let group = null;

        for (const node of siblings) {
            const width = node.total / whole;

            if (width * pixels >= narrowPixels) {
                boxes.push({nodes: [node], depth, left, width});
                pending.push({siblings: childrenOf(node), depth: depth + 1, left});
            } else if (group && group.width * pixels < GROUP_PIXELS) {
                group.nodes.push(node);
                group.width += width;
            } else {
                group = {nodes: [node], depth, left, width};
                boxes.push(group);
            }
            left += width;
        }
    }
    return boxes.filter(box => box.width * pixels >= 0.5);
}

function shadeOf(name) {
    let hash = 0;

    for (let at = 0; at < name.length; at++)
        hash = (hash * 31 + name.charCodeAt(at)) % 1009;
    return hash % 21 / 10 - 1;
}

function drawBox(box, pixels) {
    const frame = box.nodes[0].frame, single = box.nodes.length === 1;
    const labelled = single && box.width * pixels >= LABEL_PIXELS;
    const drawn = element("div", labelled ? frame.name : "",
                          `frame ${single ? frame.realm : "group"}`);

    drawn.classList.toggle("match", box.nodes.some(node => node.frame.matches));
    drawn.classList.toggle("ancestor", Boolean(box.ancestor));
    drawn.classList.toggle("inlined", Boolean(frame.inlined));
    drawn.style.cssText = `left: ${100 * box.left}%; width: ${100 * box.width}%;` +
        `--depth: ${box.depth}; --shade: ${single ? shadeOf(frame.name) : 0}`;
    if (labelled)
        drawn.tabIndex = 0;
    drawn.box = box;
    return drawn;
}

function drawGraph() {
    const graph = byId("graph"), pixels = Math.max(graph.clientWidth, 1);
    let narrow = NARROW_PIXELS, boxes;

    if (!ticks)
        return;
    do {
        boxes = layOut(pixels, narrow);
        narrow *= 2;
    } while (boxes.length > BOXES_MAX && narrow < GROUP_PIXELS);
    /* Never shrinking keeps the frames under the pointer in place during a zoom. */
    state.graphRows = boxes.reduce((rows, box) => Math.max(rows, box.depth + 1), state.graphRows);
    graph.style.setProperty("--rows", state.graphRows);
    fill(graph, boxes.map(box => drawBox(box, pixels)));
    byId("reset").disabled = state.zoom[0] === state.root;
    byId("details").hidden = true;
}

function zoomTo(siblings) {
    state.zoom = siblings;
    drawGraph();
}

function invert() {
    const inverted = state.root === callRoot;

    state.root = inverted ? invertedRoot : callRoot;
    state.graphRows = 0;
    byId("invert").setAttribute("aria-pressed", inverted);
    byId("viewport").classList.toggle("inverted", inverted);
    zoomTo([state.root]);
    byId("viewport").scrollTop = 0;
}

function describe(box) {
    const node = box.nodes[0], frame = node.frame, total = totalOf(box.nodes);
    const here = `Total: ${amount(total)}${profile.rate ? `, ${duration(total)}` : ""}`;

    if (box.nodes.length > 1)
        return [count(box.nodes.length, "narrow frame"), here, "Click to zoom in"];
    return [
        frame.name,
        node.parent && provenance(frame),
        here,
        node.count > 0 && `${count(node.count, "bill")}: mean ${measured(total / node.count)}, ` +
            `max ${measured(node.max)}`,
        node.self > 0 && `Self: ${amount(node.self)}`,
        profile.hasStacks && frame.total > total && `In all stacks: ${amount(frame.total)}`,
        frame.calls > 0 && `Calls from all callers: ${integers.format(frame.calls)}`,
        frame.recursiveCalls > 0 && `Recursive calls: ${integers.format(frame.recursiveCalls)}`,
    ].filter(Boolean);
}

function showDetails(box, x, y) {
    const details = byId("details"), page = document.documentElement, gap = 14;

    details.hidden = !box;
    if (!box)
        return;
    fill(details, describe(box).map(line => element("div", line)));
    const left = Math.min(x + gap, page.clientWidth - details.offsetWidth - gap);
    const below = y + gap + details.offsetHeight <= page.clientHeight;
    const top = below ? y + gap : y - gap - details.offsetHeight;

    details.style.transform = `translate(${Math.max(left, 0)}px, ${Math.max(top, 0)}px)`;
}

/* The table */

function shareCell(part) {
    const cell = element("td", integers.format(part), "share");

    cell.appendChild(element("small", percent(part)));
    cell.style.setProperty("--share", percent(part));
    return cell;
}

function drawRow(frame) {
    const row = element("tr", "", frame.realm);
    const calls = (frame.calls || frame.recursiveCalls ? integers.format(frame.calls) : "") +
        (frame.recursiveCalls ? `+${integers.format(frame.recursiveCalls)}` : "");

    row.append(element("td", frame.name), element("td", frame.image), shareCell(frame.self),
               shareCell(frame.total), element("td", calls));
    row.title = `${frame.name}\n${provenance(frame)}`;
    row.classList.toggle("picked", frame === state.picked);
    row.addEventListener("click", () => pick(frame));
    return row;
}

function drawTable() {
    const {listed, sortKey, descending} = state;
    const sorted = listed.slice().sort(
        (a, b) => (descending ? -1 : 1) * compare(a[sortKey], b[sortKey]) ||
            b.total - a.total || compare(a.name, b.name));
    const shown = sorted.slice(0, state.tableRows);

    fill(byId("rows"), shown.map(drawRow));
    for (const heading of document.querySelectorAll("th")) {
        if (heading.dataset.key === sortKey)
            heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
        else
            heading.removeAttribute("aria-sort");
    }
    byId("shown").textContent =
        `${integers.format(shown.length)} of ${count(listed.length, "function")}`;
    byId("more").hidden = shown.length === listed.length;
}

function sortBy(key) {
    state.descending = key === state.sortKey ? !state.descending : !["name", "image"].includes(key);
    state.sortKey = key;
    drawTable();
}

/* Search */

/* Plain text is the default because names such as "[idle]" are also valid patterns. */
function matcher(query) {
    const pattern = /^\/(.+)\/$/.exec(query), text = query.toLowerCase();

    if (!pattern)
        return frame => frame.name.toLowerCase().includes(text);
    try {
        const expression = new RegExp(pattern[1]);

        return frame => expression.test(frame.name);
    } catch (error) {
        return null;
    }
}

function highlight() {
    const query = byId("search").value, matches = matcher(query);
    const active = Boolean(state.picked || query && matches);

    for (const frame of allFrames)
        frame.matches = active && (state.picked ? frame === state.picked : matches(frame));
    state.listed = matches ? functions.filter(matches) : functions;
    byId("matched").textContent = active ? `Matched: ${amount(matchedTicks())}`
        : query && "Not a valid regular expression";
    drawGraph();
    drawTable();
}

function search() {
    state.picked = null;
    state.tableRows = PAGE_ROWS;
    highlight();
}

function pick(frame) {
    state.picked = frame === state.picked ? null : frame;
    highlight();
}

/* The page */

function setTheme(dark) {
    document.documentElement.dataset.theme = dark ? "dark" : "light";
    byId("theme").textContent = dark ? "Light theme" : "Dark theme";
}

function followTheme() {
    const system = window.matchMedia("(prefers-color-scheme: dark)");

    setTheme(system.matches);
    system.addEventListener("change", () => setTheme(system.matches));
    byId("theme").addEventListener(
        "click", () => setTheme(document.documentElement.dataset.theme !== "dark"));
}

function drawHeader() {
    const rate = profile.rate ? ` at ${integers.format(profile.rate)} Hz` : "";
    const exactly = profile.measure && !profile.rate ? ", exact" : ", timed";

    byId("summary").textContent = [
        profile.measure,
        measured(ticks) + (profile.timed ? exactly : rate),
        profile.rate && duration(ticks) + (profile.measure ? "" : " of CPU time"),
        profile.cpus && count(profile.cpus, "CPU"),
    ].filter(Boolean).join(" \u00b7 ");
    fill(byId("notes"), profile.notes.map(note => element("li", note)));
    byId("caveats").textContent = profile.caveats.join(" ");
    byId("empty").hidden = ticks > 0 || profile.isFiltered || Boolean(profile.measure);
    byId("stackless").hidden = !ticks || profile.hasStacks;
    byId("flame").hidden = !ticks;
    byId("functions").hidden = !functions.length;
    if (!profile.hasStacks)
        byId("total").textContent = "Total (estimated)";
}

function onKey(event) {
    const searching = event.target === byId("search");

    if (event.key === "Escape" && !searching) {
        zoomTo([state.root]);
    } else if (event.key === "/" && !searching) {
        event.preventDefault();
        byId("search").focus();
    } else if (event.key === "Enter" && event.target.box) {
        zoomTo(event.target.box.nodes);
    }
}

function listen() {
    const on = (id, type, handler) => byId(id).addEventListener(type, handler);

    on("graph", "click", ({target}) => target.box && zoomTo(target.box.nodes));
    on("graph", "mousemove", event => showDetails(event.target.box, event.clientX, event.clientY));
    on("graph", "mouseleave", () => showDetails(null));
    on("reset", "click", () => zoomTo([state.root]));
    on("invert", "click", invert);
    on("search", "input", search);
    on("more", "click", () => {
        state.tableRows *= 2;
        drawTable();
    });
    for (const heading of document.querySelectorAll("th"))
        heading.addEventListener("click", () => sortBy(heading.dataset.key));
    document.addEventListener("keydown", onKey);
    window.addEventListener("resize", drawGraph);
}

followTheme();
drawHeader();
listen();
highlight();
