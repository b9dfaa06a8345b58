// What has to be asked before anything can be shown.

import { whoami } from "../api/calls.js";
import { saveKey } from "../api/key.js";
import { galleryAddress, go } from "../route.js";
import { button, field, form, input } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { sentence } from "../ui/format.js";
import { icon } from "../ui/icons.js";

/** @import { Icon } from "../ui/icons.js" */

/** @param {() => Promise<void>} proceed */
export function unlockPage(proceed) {
  const secret = input({ type: "password", required: true, autofocus: true });
  const unlock = async () => {
    const key = secret.value.trim();
    if (!/^[ -~]+$/.test(key)) throw new Error("that is not a key; copy it again");
    await whoami(undefined, key);
    saveKey(key);
    await proceed();
  };
  return welcome(
    "key",
    "Enter your key",
    "Use the server's `FACESPAN_API_KEY`, or a key that its administrator made for you",
    form(
      unlock,
      field("Key", secret, "It is kept until you close this tab."),
      button("Unlock", "submit", { tone: "primary" }),
    ),
  );
}

export function openGalleryPage() {
  const gallery = input({ required: true, autofocus: true });
  return welcome(
    "people",
    "Open a gallery",
    "This key works with every gallery, but only an `admin` key can list them",
    form(
      () => go(galleryAddress(gallery.value.trim(), "identify")),
      field("Gallery", gallery),
      button("Open", "submit", { tone: "primary" }),
    ),
  );
}

/** @type {(picture: Icon, title: string, text: string, body: HTMLElement) => HTMLElement} */
const welcome = (picture, title, text, body) =>
  h(
    "div.card.stack.welcome",
    h("div.emblem", icon(picture)),
    h("h1", title),
    h("p.muted", sentence(text)),
    body,
  );
