/* The view lives in the address, so that Back, Reload and a link all keep it. */

/** @type {ViewText[]} */
const VIEW_TEXTS = [
    "measure",
    "process",
    "thread",
    "cpu",
    "key",
    "from",
    "until",
    "start",
    "end",
    "inverted",
    "group",
    "search",
    "function",
    "sort",
    "code",
    "widths",
    "amounts",
];
/** @type {("zoom" | "callers")[]} */
const VIEW_PATHS = ["zoom", "callers"];

/* Browsers limit how often the address may change. */
const ADDRESS_DELAY_MS = 150;

/** @type {() => View} */
const readAddress = () => {
    const fields = new URLSearchParams(location.hash.slice(1));

    return /** @type {View} */ (
        Object.fromEntries([
            ...VIEW_TEXTS.map(name => [name, fields.get(name) || ""]),
            ...VIEW_PATHS.map(name => [name, fields.getAll(name).filter(Boolean)]),
        ])
    );
};

/** @type {(view: View) => string} */
const addressOf = view =>
    "#" +
    new URLSearchParams([
        ...VIEW_TEXTS.filter(name => view[name]).map(name => [name, view[name]]),
        ...VIEW_PATHS.flatMap(name => view[name].map(id => [name, id])),
    ]);

let currentView = readAddress(),
    addressTimer = 0;
/** @type {(view: View) => void} */
let viewListener = () => undefined;

/** @type {() => void} */
const writeAddress = () => {
    clearTimeout(addressTimer);
    addressTimer = 0;
    history.replaceState(null, "", addressOf(currentView));
};

/**
 * A step that Back undoes.
 * @type {(changes: Partial<View>) => void}
 */
export const go = changes => {
    const next = {...currentView, ...changes};

    if (addressTimer) writeAddress();
    if (addressOf(next) !== addressOf(currentView)) history.pushState(null, "", addressOf(next));
    currentView = next;
    viewListener(next);
};

/**
 * One of many small steps, as in typing.
 * @type {(changes: Partial<View>) => void}
 */
export const adjust = changes => {
    currentView = {...currentView, ...changes};
    if (!addressTimer) addressTimer = setTimeout(writeAddress, ADDRESS_DELAY_MS);
    viewListener(currentView);
};

/** @type {(listener: (view: View) => void) => void} */
export const followView = listener => {
    viewListener = listener;
    window.addEventListener("popstate", () => {
        clearTimeout(addressTimer);
        addressTimer = 0;
        currentView = readAddress();
        listener(currentView);
    });
    listener(currentView);
};
