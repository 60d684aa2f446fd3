/* Unpacks what bulk.c wrote. */
import {byId} from "./dom.js";

let bulk = new Uint8Array(0);

/** @type {() => Promise<RawPage>} */
export const loadPage = async () => {
    const text = atob(byId("bulk").textContent || ""),
        packed = new Uint8Array(text.length);

    for (let at = 0; at < text.length; at++) packed[at] = text.charCodeAt(at);
    const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));

    bulk = new Uint8Array(await new Response(stream).arrayBuffer());
    return JSON.parse(byId("profile").textContent || "");
};

/** @type {(place: Place) => Float64Array} */
export const columnAt = ([first, bytes]) => {
    const source = bulk.subarray(first, first + bytes),
        numbers = new Float64Array(bytes);
    let count = 0;

    for (let at = 0, scale = 1; at < bytes; at++) {
        numbers[count] += (source[at] & 0x7f) * scale;
        if (source[at] & 0x80) {
            scale *= 0x80;
        } else {
            scale = 1;
            count++;
        }
    }
    return numbers.subarray(0, count);
};

/**
 * Of a column that holds each number's difference from the one before, and from that one's length.
 * @type {(place: Place, lengths?: Float64Array) => Float64Array}
 */
export const runningColumnAt = (place, lengths) => {
    const numbers = columnAt(place);

    for (let at = 0, last = 0; at < numbers.length; at++) {
        const half = Math.floor(numbers[at] / 2);

        numbers[at] = last + (numbers[at] === 2 * half ? half : -half - 1);
        last = numbers[at] + (lengths ? lengths[at] : 0);
    }
    return numbers;
};

/** @type {(place: Place) => RawCode} */
export const codeAt = ([first, bytes]) =>
    JSON.parse(new TextDecoder().decode(bulk.subarray(first, first + bytes)));
