/* The theme is the reader's own, so it is not in the address. */
import {byId, onClick} from "./dom.js";

/** @type {(onChange: () => void) => void} */
export const followTheme = onChange => {
    const system = window.matchMedia("(prefers-color-scheme: dark)"),
        root = document.documentElement;
    /** @type {(isDark: boolean) => void} */
    const setTheme = isDark => {
        root.dataset.theme = isDark ? "dark" : "light";
        byId("theme").textContent = isDark ? "Light theme" : "Dark theme";
        onChange();
    };

    system.addEventListener("change", () => setTheme(system.matches));
    onClick("theme", () => setTheme(root.dataset.theme !== "dark"));
    setTheme(system.matches);
};
