// The Traffic page: what a proxy has noted, as it arrives.

import { get, getProject, post } from "./api.js";
import { button, el, empty, fill, item, search } from "./dom.js";
import { driftPanel } from "./drift.js";
import { code, count, userName, when } from "./format.js";
import { masked, messageCard } from "./message.js";
import { errorNotice } from "./result.js";
import { changed, link, remember } from "./route.js";

const pollMs = 1000;

/** @param {Shape} shape @returns {string} */
function shapeText(shape, indent = "") {
  if (shape === null || typeof shape === "string") return shape ?? "";
  if ("array" in shape) return shape.array ? `[${shape.length} × ${shapeText(shape.array, indent)}]` : "[]";
  const members = Object.entries(shape.object).map(([key, inner]) => `${indent}  ${key}: ${shapeText(inner, indent + "  ")}\n`);
  return members.length ? `{\n${members.join("")}${indent}}` : "{}";
}

/** @param {Shape} shape */
const gist = (shape) => !shape || typeof shape === "string" ? shape ?? "no body" : "array" in shape ? `list of ${shape.length}` : `{${Object.keys(shape.object).join(", ")}}`;

/** @param {TrafficRow} row */
function requestView(row) {
  const saved = el("div", { role: "status" });
  const save = button("Save as test", async () => {
    try {
      /** @type {{file: string, env: string[] | null}} */
      const { file, env } = await post("traffic/save", { id: row.id });
      fill(saved, el("p", "notice good", "Wrote ", el("a", { href: link("flows", { path: file.replaceAll("\\", "/"), mode: "live" }) }, file), env?.length ? `. It reads ${env.join(", ")} from the environment.` : "."));
    } catch (error) {
      fill(saved, errorNotice(error));
    }
  });
  return el("div", "stack", el("div", "row", el("h2", {}, `Request ${row.id}`), el("span", "muted grow", `${userName(row.user, row.unknownUser)} · ${when(row.time)}`), save), saved,
    el("div", "pair", messageCard("Request", row.request),
      el("section", "card", el("header", {}, el("h3", {}, "Shape of the answer"), code(row.status)), el("pre", "body", masked(shapeText(row.shape) || "No body")))));
}

/** @type {Page} */
export async function trafficPage(params, signal) {
  /** @param {string} seen @returns {Promise<{stamp: string, rows: TrafficRow[]}>} */
  const since = (seen) => get("traffic", { seen }, signal);
  let [project, { stamp, rows }] = await Promise.all([getProject(signal), since("")]);
  const words = search("Filter by path or user", params.q), list = el("nav", { className: "list", ariaLabel: "Requests" });
  const footer = el("footer", "row muted"), page = el("div", "whole");
  const chosen = rows.find((row) => row.id === params.id), [driftForm, drift] = driftPanel(project);
  const split = el("div", "split wide", el("aside", {}, el("div", "filters", words), list, footer),
    el("div", "pane stack", el("h1", {}, "Traffic"), driftForm,
      chosen ? requestView(chosen) : el("p", "muted", "Choose a request to see its shape, or to save it as a test."), drift));

  function draw() {
    const wanted = words.value.toLowerCase().split(/\s+/), focused = document.activeElement?.getAttribute("href");
    const found = rows.filter((row) => wanted.every((word) => `${row.request.method} ${row.request.url} ${row.status} ${userName(row.user, row.unknownUser)}`.toLowerCase().includes(word)));
    fill(list, ...found.map((row) => item(changed({ id: row.id }), row.id === chosen?.id, "request", el("b", "mono", row.request.method),
      el("span", "grow", masked(row.request.url ?? "", "mono cut"), el("small", "muted cut", gist(row.shape))),
      el("span", "who", el("span", row.user ? "cut" : "cut muted", userName(row.user, row.unknownUser)), el("small", "muted cut", when(row.time))), code(row.status))));
    [...list.querySelectorAll("a")].find((a) => a.getAttribute("href") === focused)?.focus({ preventScroll: true });
    fill(footer, el("span", "dot"), `Watching · ${count(found.length, "request")}`);
    if (rows.length === 0) {
      fill(page, empty("Waiting for traffic", "Put the proxy in front of your server, and use your app through it. Its requests appear here as they arrive.", "reprise proxy --upstream http://127.0.0.1:8080 --shapes"));
    } else if (!page.contains(split)) fill(page, split);
  }
  async function poll() {
    try {
      const news = await since(stamp);
      if (news.stamp !== stamp) {
        ({ stamp, rows } = news);
        draw();
      }
      setTimeout(poll, pollMs);
    } catch (error) {
      if (!signal.aborted) fill(page, el("div", "pane", errorNotice(error)));
    }
  }
  words.oninput = () => {
    remember({ q: words.value });
    draw();
  };
  draw();
  setTimeout(poll, pollMs);
  return page;
}
