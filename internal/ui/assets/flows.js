// The Flows page: choose a flow or a folder, and run it.

import { get, getProject } from "./api.js";
import { el, empty, field, fill, item, search, select } from "./dom.js";
import { badge, count } from "./format.js";
import { changed, link, remember } from "./route.js";
import { watchRun } from "./runs.js";

/** The latest run of each flow or folder. @type {Map<string, HTMLElement>} */
const results = new Map();

/** @type {Record<string, [action: string, meaning: string]>} */
const modes = {
  replay: ["Replay", "Answers come from the cassette. Nothing is sent."],
  live: ["Run live", "Requests go to the real server."],
  record: ["Record", "Requests go to the real server, and each flow that passes replaces its lines in the cassette."],
};

/** @param {ListedFlow} flow */
const folderOf = (flow) => flow.file.slice(0, flow.file.lastIndexOf("/") + 1) || "./";

/** @param {ListedFlow[]} flows @param {string} words @param {string} chosen */
function flowList(flows, words, chosen) {
  const wanted = words.toLowerCase().split(/\s+/);
  const found = flows.filter((f) => wanted.every((word) => [f.file, f.name, f.tags, f.steps].join(" ").toLowerCase().includes(word)));
  if (found.length === 0) return [el("p", "muted pad", "No flow matches. Try a name, a tag or a step.")];
  return [...new Set(found.map(folderOf))].flatMap((folder) => [
    item(changed({ path: folder }), folder === chosen, "folder", el("span", "grow cut", folder), el("span", "muted", "all")),
    ...found.filter((f) => folderOf(f) === folder).map((f) => item(changed({ path: f.file }), f.file === chosen, "",
      el("span", "grow cut", f.name ?? f.file), !f.valid && badge("invalid", "bad"), ...(f.tags ?? []).slice(0, 2).map((tag) => badge(tag)))),
  ]);
}

/** @param {ListedFlow[]} flows */
const outline = (flows) => flows.map((f) => el("section", "card",
  el("header", {}, el("h2", {}, f.name ?? f.file), el("span", "muted", f.valid ? "Not run yet" : "Invalid: run it to see why. Nothing will be sent.")),
  f.steps && el("ol", "outline", ...f.steps.map((step) => el("li", {}, step)))));

/** @param {Project} project @param {Record<string, string>} params @param {string[]} paths @param {HTMLElement} view @param {() => void} onChange */
function runForm(project, params, paths, view, onChange) {
  const cassettes = project.cassettes ?? [];
  const usual = cassettes.find((path) => !path.includes("_fixtures/")); // a fixture belongs to one flow
  const env = select("env", [["", "Default"], ...project.environments ?? []], params.env);
  const mode = select("mode", [["replay", "Replay"], ["live", "Live"], ["record", "Record"]], params.mode ?? (usual ? "replay" : "live"));
  const known = el("datalist", { id: "cassettes" }, ...cassettes.map((value) => el("option", { value })));
  const cassette = el("input", { name: "cassette", required: true, value: params.cassette ?? usual ?? "cassettes", size: 26 });
  cassette.setAttribute("list", known.id);
  const start = el("button", "primary"), meaning = el("p", "muted meaning");
  const explain = () => {
    [start.textContent, meaning.textContent] = modes[mode.value];
    cassette.disabled = mode.value === "live";
  };
  explain();
  return el("form", {
    className: "toolbar",
    onchange() {
      explain();
      remember({ env: env.value, mode: mode.value, cassette: cassette.value });
      onChange();
    },
    onsubmit(event) {
      event.preventDefault();
      if (!view.ariaBusy) watchRun(view, { paths, env: env.value, mode: mode.value, cassette: cassette.value });
    },
  }, field("Environment", env), field("Mode", mode), field("Cassette", cassette), known, start, meaning);
}

/** @type {Page} */
export async function flowsPage(params, signal) {
  const [project, flows] = await Promise.all([getProject(signal), /** @type {Promise<ListedFlow[]>} */ (get("flows", {}, signal))]);
  if (flows.length === 0) {
    return empty("No flows yet", "Save this as flows/first.yaml in the project, and reload the page.",
      "name: first\nsteps:\n  - name: health\n    request: { method: GET, url: http://127.0.0.1:8080/health }\n    assert: { status: 200 }");
  }
  const path = params.path ?? folderOf(flows[0]), chosen = flows.filter((f) => f.file === path || folderOf(f) === path);
  const single = flows.find((f) => f.file === path);
  const view = results.get(path) ?? el("div", "stack");
  results.set(path, view);
  if (!view.querySelector(".outcome")) fill(view, ...outline(chosen));

  const words = search("Search flows", params.q), list = el("nav", { className: "list", ariaLabel: "Flows" });
  const draw = () => fill(list, ...flowList(flows, words.value, path));
  words.oninput = () => {
    remember({ q: words.value });
    draw();
  };
  draw();
  return el("div", "split", el("aside", {}, el("div", "filters", words), list),
    chosen.length === 0 ? empty("No such flow", `${path} is not in the project. Choose one from the list.`) : el("div", "pane stack",
      el("div", "row", el("h1", {}, single?.name ?? path), el("span", "muted grow", single ? path : count(chosen.length, "flow")),
        el("a", { href: link("history", { flow: single?.name }) }, "History")),
      runForm(project, params, chosen.map((f) => f.file), view, draw), view));
}
