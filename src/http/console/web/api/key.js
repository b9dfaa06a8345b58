// The user's key. It lasts as long as the browser's tab, and is never put in an address or a cookie.

/** @import { Access, Role } from "./types.js" */

const ITEM = "facespan-key";

/** @type {Role[]} Each may do all that the one before it may. */
const ROLES = ["identify", "enroll", "admin"];

export const savedKey = () => sessionStorage.getItem(ITEM);

/** @param {string} key */
export const saveKey = (key) => sessionStorage.setItem(ITEM, key);

export const forgetKey = () => sessionStorage.removeItem(ITEM);

/**
 * @param {Access} access
 * @param {Role} role
 */
export const may = (access, role) => ROLES.indexOf(access.role) >= ROLES.indexOf(role);
