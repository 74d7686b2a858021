import { post } from "../../api.js";
import { h } from "../../dom.js";
import { refresh } from "../../routing.js";
import { field, form, input, notify, submit, suggestions, warning } from "../../widgets.js";
import { counted, readable } from "../../words.js";

export function folderForm(me, done) {
  async function add({ space }) {
    const { artifacts } = await post("/artifacts", { uris: [path.value.trim()], space });
    const refused = artifacts.filter(({ outcome }) => outcome === "refused");
    const why = refused.slice(0, 3).map(({ uri, reason }) => `${readable(uri)}: ${reason}`);
    if (!artifacts.some(({ id }) => id)) throw new Error(why.join("; ") || "there is no file to read in that folder");
    await post("/understand", { space });
    if (refused.length) notify(warning(`${counted(refused.length, "file")} could not be added. ${why.join("; ")}`));
    done?.();
    refresh();
  }
  const path = input("path", { required: true, autofocus: true, placeholder: "/srv/company/handbook" });
  return form(
    add,
    h("div.wide", field("Folder on the brain's machine", path)),
    field("Into the space", input("space", { list: "writable", placeholder: "The default" })),
    suggestions("writable", me.where("write")),
    submit("Add and read"),
    h(
      "p.quiet.wide",
      "The files stay where they are. By default they go to your private space, or to that of their source root.",
    ),
  );
}
