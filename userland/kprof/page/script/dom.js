/* Names reach the page only through here, as text and never as markup. */

/** @type {(id: string) => HTMLElement} */
export const byId = id => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {(id: string) => HTMLInputElement} */
export const fieldById = id => /** @type {HTMLInputElement} */ (byId(id));

/** @type {(tag: string, text?: string, className?: string) => HTMLElement} */
export const element = (tag, text = "", className = "") => {
    const made = document.createElement(tag);

    made.textContent = text;
    if (className) made.className = className;
    return made;
};

/** @type {(text: string, action: () => void, className?: string) => HTMLElement} */
export const button = (text, action, className) => {
    const made = element("button", text, className);

    made.addEventListener("click", action);
    return made;
};

/** @type {(parent: HTMLElement, children: (Node | string)[]) => void} */
export const fill = (parent, children) => {
    const fragment = document.createDocumentFragment();

    children.forEach(child => fragment.append(child));
    parent.replaceChildren(fragment);
};

/** @type {(id: string, text: string) => void} */
export const showText = (id, text) => {
    byId(id).textContent = text;
    byId(id).hidden = !text;
};

/** @type {(id: string, isPressed: boolean) => void} */
export const showPressed = (id, isPressed) => {
    byId(id).setAttribute("aria-pressed", String(isPressed));
};

/** @type {(id: string, isEnabled: boolean) => void} */
export const enable = (id, isEnabled) => {
    /* A disabled button would drop the keyboard's focus. */
    byId(id).setAttribute("aria-disabled", String(!isEnabled));
};

/** @type {(id: string, action: () => void) => void} */
export const onClick = (id, action) => {
    byId(id).addEventListener("click", () => {
        if (byId(id).getAttribute("aria-disabled") !== "true") action();
    });
};

/**
 * No lines hide it.
 * @type {(lines: string[], x?: number, y?: number) => void}
 */
export const showTip = (lines, x = 0, y = 0) => {
    const tip = byId("details"),
        root = document.documentElement,
        gap = 14;

    tip.hidden = !lines.length;
    if (!lines.length) return;
    fill(
        tip,
        lines.map(line => element("div", line)),
    );
    const left = Math.min(x + gap, root.clientWidth - tip.offsetWidth - gap);
    const fitsBelow = y + gap + tip.offsetHeight <= root.clientHeight;
    const top = fitsBelow ? y + gap : y - gap - tip.offsetHeight;

    tip.style.transform = `translate(${Math.max(left, 0)}px, ${Math.max(top, 0)}px)`;
};
