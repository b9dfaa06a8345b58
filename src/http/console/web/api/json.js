/** @type {{ rawJSON?: (text: string) => unknown }} */
const { rawJSON } = /** @type {object} */ (JSON);

/**
 * Keeps the digits of a whole number that is too long for JavaScript's own, such as a 64-bit id in
 * a subject's metadata, so that editing its neighbour does not round it.
 * @param {string} text
 */
export const parseExactly = (text) =>
  JSON.parse(text, (_, value, /** @type {{ source?: string }} */ { source } = {}) => {
    const isLong = Math.abs(typeof value === "number" ? value : 0) > Number.MAX_SAFE_INTEGER;
    return isLong && source && rawJSON ? rawJSON(source) : value;
  });
