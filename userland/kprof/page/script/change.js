/* How an amount differs between the old side and the new. The tests are those of `kprof diff`. */
import {duration, exactly, shareOf} from "./wording.js";

const Z_95 = 1.959964;

export const NOISE_HINT = "~ marks a change that is within the noise, at 95% confidence.";

/** @type {(scene: Scene) => boolean} */
export const isComparison = scene => scene.sums.length > 1;

/** @type {(scene: Scene) => boolean} */
export const comparesAmounts = ({view, sheet}) => Boolean(view.amounts) && sheet.raw.hasCommonUnit;

/** @type {(scene: Scene) => boolean} */
export const hasNoise = ({sheet}) => sheet.sides.some(({raw}) => raw.isSampled);

/**
 * A counter's sample stands for many events.
 * @type {(sums: Sums, amount: number) => number}
 */
const samplesIn = ({side, whole, total}, amount) =>
    side.raw.isBilled && whole ? (amount * total.count[0]) / whole : amount;

/** @type {(sums: Sums) => number} */
const amountInUnit = ({side}) => Math.max(1, side.raw.rate);

/**
 * The two-proportion z-test.
 * @type {(sums: Sums[], amounts: number[]) => boolean}
 */
const isSameShare = (sums, amounts) => {
    const [a, b] = sums.map((side, at) => samplesIn(side, amounts[at]));
    const [wholeA, wholeB] = sums.map(side => samplesIn(side, side.whole));
    const pooled = shareOf(a + b, wholeA + wholeB);

    return (
        !wholeA ||
        !wholeB ||
        Math.abs(a / wholeA - b / wholeB) <=
            Z_95 * Math.sqrt(pooled * (1 - pooled) * (1 / wholeA + 1 / wholeB))
    );
};

/**
 * Samples count as Poisson events.
 * @type {(sums: Sums[], amounts: number[]) => boolean}
 */
const isSameAmount = (sums, amounts) => {
    const [sampled, other] = sums
        .map((side, at) => ({
            ticks: samplesIn(side, amounts[at]),
            rate: samplesIn(side, amountInUnit(side)),
            isSampled: side.side.raw.isSampled,
        }))
        .sort((a, b) => Number(b.isSampled) - Number(a.isSampled));
    const part = sampled.rate / (sampled.rate + other.rate);
    const expected = other.isSampled
        ? (sampled.ticks + other.ticks) * part
        : (other.ticks / other.rate) * sampled.rate;

    return (
        Math.abs(sampled.ticks - expected) - 0.5 <=
        Z_95 * Math.sqrt(other.isSampled ? expected * (1 - part) : expected)
    );
};

/**
 * What changes, for one side.
 * @type {(scene: Scene, side: number, amount: number) => number}
 */
export const comparedValue = (scene, side, amount) =>
    comparesAmounts(scene)
        ? amount / amountInUnit(scene.sums[side])
        : 100 * shareOf(amount, scene.sums[side].whole);

/** @type {(scene: Scene, amounts: number[]) => Change} */
export const changeOf = (scene, amounts) => ({
    size: comparedValue(scene, 0, amounts[0]) - comparedValue(scene, 1, amounts[1]),
    isNoise:
        hasNoise(scene) &&
        (comparesAmounts(scene) ? isSameAmount : isSameShare)(scene.sums, amounts),
});

/** @type {(change: Change) => string} */
export const trendOf = ({size, isNoise}) => {
    if (isNoise || !size) return "level";
    return size > 0 ? "grew" : "shrank";
};

/** @type {(scene: Scene, change: Change) => string} */
export const describeChange = (scene, {size, isNoise}) => {
    const {raw} = scene.sums[0].side,
        magnitude = Math.abs(size);
    const amount = raw.rate ? duration(magnitude) : exactly(raw, magnitude);

    return (
        (isNoise ? "~" : "") +
        (size < 0 ? "-" : "+") +
        (comparesAmounts(scene) ? amount : magnitude.toFixed(2))
    );
};
