/* Work is done again only when what it rests on has changed. */

/** @type {Map<string, {inputs: unknown[], result: unknown}>} */
const remembered = new Map();

/** @type {<Result>(name: string, inputs: unknown[], work: () => Result) => Result} */
export const memo = (name, inputs, work) => {
    let last = remembered.get(name);

    if (!last || last.inputs.some((input, index) => input !== inputs[index])) {
        last = {inputs, result: work()};
        remembered.set(name, last);
    }
    return /** @type {ReturnType<typeof work>} */ (last.result);
};
