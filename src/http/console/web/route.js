// Pages are named after the `#`, so the console works under any prefix that a proxy gives it.
// Subjects have no address, which keeps people's names out of the browser's history.

export const HOME = "#/";
export const KEYS = "#/keys";

/**
 * @param {string} gallery
 * @param {string} tab
 */
export const galleryAddress = (gallery, tab) => `#/${tab}?${new URLSearchParams({ gallery })}`;

export function currentRoute() {
  const [, tab = "", query] = location.hash.match(/^#\/(\w*)\??(.*)/) ?? [];
  return { keys: location.hash === KEYS, gallery: new URLSearchParams(query).get("gallery"), tab };
}

/** @param {string} address */
export function go(address) {
  location.hash = address;
}
