/* Numbers as text, with their units. */

export const NANOSECONDS = 1e9;
export const DOT = " \u00b7 ";

const wholeNumbers = new Intl.NumberFormat("en-US", {maximumFractionDigits: 0});

/** @type {(number: number) => string} */
export const integer = number => wholeNumbers.format(number);

/** @type {(number: number, noun: string) => string} */
export const counted = (number, noun) => `${integer(number)} ${noun}${number === 1 ? "" : "s"}`;

/** @type {(part: number, whole: number) => number} */
export const shareOf = (part, whole) => (whole ? part / whole : 0);

/** @type {(part: number, whole: number) => string} */
export const percent = (part, whole) => `${(100 * shareOf(part, whole)).toFixed(2)}%`;

/**
 * In four digits.
 * @type {(seconds: number) => string}
 */
export const duration = seconds => {
    const units = ["ns", "\u00b5s", "ms", "s"];
    let value = seconds * NANOSECONDS,
        unit = 0;

    for (; unit < 3 && value >= 999.95; unit++) value /= 1000;
    return `${unit && value < 999.95 ? value.toPrecision(4) : integer(value)} ${units[unit]}`;
};

/** @type {(side: RawSide) => boolean} */
export const isTimed = side => side.rate > 0 && !side.isSampled;

/** @type {(side: RawSide) => boolean} */
export const showsBills = side => side.isBilled && !side.isSampled;

/** @type {(side: RawSide, amount: number) => string} */
export const exactly = (side, amount) =>
    amount === 1 && ["samples", "cycles", "bytes", "instructions"].includes(side.unit)
        ? `1 ${side.unit.slice(0, -1)}`
        : `${integer(amount)} ${side.unit}`;

/** @type {(side: RawSide, amount: number) => string} */
export const measured = (side, amount) =>
    isTimed(side) ? duration(amount / side.rate) : exactly(side, amount);

/**
 * For a column whose title has the unit.
 * @type {(side: RawSide, amount: number) => string}
 */
export const briefly = (side, amount) => (isTimed(side) ? measured(side, amount) : integer(amount));

/** @type {(side: RawSide, title: string) => string} */
export const withUnit = (side, title) => (isTimed(side) ? title : `${title} (${side.unit})`);

/** @type {(sums: Sums, amount: number) => string} */
export const amountAndShare = (sums, amount) =>
    `${measured(sums.side.raw, amount)} (${percent(amount, sums.whole)})`;

/** @type {(frame: Frame) => string} */
export const provenance = frame =>
    [
        frame.realm,
        frame.isInlined && "inlined",
        frame.image,
        frame.address !== "0x0" && frame.address,
    ]
        .filter(Boolean)
        .join(DOT);

/** @type {(a: number | string, b: number | string) => number} */
export const order = (a, b) => (a < b ? -1 : Number(a > b));

/** @type {(lines: (string | false)[]) => string[]} */
export const present = lines => lines.flatMap(line => (line ? [line] : []));
