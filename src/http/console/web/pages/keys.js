// Making and revoking keys.

import { createKey, listGalleries, listKeys, revokeKey } from "../api/calls.js";
import { savedKey } from "../api/key.js";
import { button, choices, field, input } from "../ui/controls.js";
import { ask } from "../ui/dialog.js";
import { fill, h } from "../ui/dom.js";
import { emptyState, failure, notice, toast } from "../ui/feedback.js";
import { date, name, sentence } from "../ui/format.js";
import { table } from "../ui/table.js";
import { ROLES } from "./terms.js";

/** @import { Access, Schemas } from "../api/types.js" */

/**
 * @param {Access} access
 * @param {AbortSignal} signal
 */
export async function keysPage(access, signal) {
  const { galleries } = await listGalleries(signal);
  const list = h("div");
  const create = button("New key", make, { icon: "plus", tone: "primary" });

  async function refresh() {
    try {
      const { keys } = await listKeys(signal);
      const advice =
        "Give each program or person a key of their own, with the least role that it needs.";
      fill(
        list,
        keys.length
          ? table("Keys", ["Key", "Role", "Gallery", "Made", "Action"], keys.map(row))
          : h("div.card", emptyState("key", "No keys yet", advice)),
      );
    } catch (error) {
      fill(list, failure(error));
    }
  }

  /** @param {Schemas["Key"]} key */
  const row = (key) => [
    h("code", `fs_${key.id}_…`),
    h("span.badge", ROLES[key.role][0]),
    key.gallery ? name(key.gallery) : h("span.muted", "All galleries"),
    date(key.created_at),
    button("Revoke", () => revoke(key), { tone: "quiet" }),
  ];

  /** @param {Schemas["Key"]} key */
  async function revoke({ id }) {
    const content = h("p", sentence(`Whatever uses \`fs_${id}_…\` is refused from now on`));
    const question = { title: "Revoke this key?", content, action: "Revoke", danger: true };
    if (!(await ask(question, () => revokeKey(id)))) return;
    toast("The key is revoked");
    await refresh();
    create.focus();
  }

  async function make() {
    const role = choices("Role", ROLES);
    const gallery = input({ value: access.gallery ?? "", readOnly: Boolean(access.gallery) });
    gallery.setAttribute("list", "galleries");
    const known = galleries.map((it) => h("option", { value: it.name }));
    const content = [
      role.element,
      field("Gallery", gallery, "Leave it empty for a key that reaches every gallery."),
      h("datalist", { id: "galleries" }, known),
    ];
    let secret = "";
    const made = await ask({ title: "New key", content, action: "Create" }, async () => {
      const key = await createKey({ role: role.value(), gallery: gallery.value || null });
      secret = key.key ?? "";
    });
    if (made) await Promise.all([reveal(secret), refresh()]);
  }

  await refresh();
  const advice =
    "Programs on its own machine may call it without one. Start it with `--api-key` to require keys, and to serve other machines";
  return h(
    "div.stack",
    h("div.row", h("h1.grow", "Keys"), create),
    !savedKey() && notice("info", "This server asks for no key", sentence(advice)),
    list,
  );
}

/** @param {string} secret */
function reveal(secret) {
  const text = input({ value: secret, readOnly: true, className: "code" });
  text.onfocus = () => text.select();
  const content = field(
    "Your new key",
    text,
    "It is shown only now. The server keeps just its hash.",
  );
  return ask({ title: "Copy the key", content, action: "Copy" }, async () => {
    text.focus();
    if (!isSecureContext) throw new Error("the key is selected; copy it with the keyboard or menu");
    await navigator.clipboard.writeText(secret);
    toast("The key is copied");
  });
}
