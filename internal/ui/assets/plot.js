// Runs over time: a column for each, as tall as it took and coloured by how it ended.

import { el } from "./dom.js";
import { duration, tone, when } from "./format.js";
import { changed } from "./route.js";

const maxColumns = 60;

/** @param {PastRun} run @returns {Status} */
export const statusOf = ({ counts }) => counts.error ? "error" : counts.failed ? "failed" : counts.passed ? "passed" : "skipped";

/** @param {string} title @param {PastRun[]} newestFirst @param {string} chosen */
export function plot(title, newestFirst, chosen) {
  const runs = newestFirst.slice(0, maxColumns).reverse();
  const times = runs.map((run) => run.durationMs).sort((a, b) => a - b), top = times[times.length - 1];
  const columns = runs.map((run) => {
    const label = `${when(run.startedAt)}: ${statusOf(run)} in ${duration(run.durationMs)}`, bar = el("span", `bar ${tone(statusOf(run))}`);
    bar.style.height = `${100 * run.durationMs / top}%`;
    return el("a", { href: changed({ run: run.id }), title: label, ariaLabel: label, tabIndex: -1, ariaCurrent: run.id === chosen ? "true" : null }, bar);
  });
  const passed = runs.filter((run) => statusOf(run) === "passed").length;
  return el("section", "card",
    el("header", {}, el("h2", "grow", title), el("span", "muted", `${passed} of ${runs.length} passed · median ${duration(times[times.length >> 1])}`)),
    el("div", "plot",
      el("div", "scale", el("span", {}, duration(top)), el("span", {}, "0")), el("div", "columns", ...columns),
      el("div", "ends", el("span", {}, when(runs[0].startedAt)), runs.length > 1 && el("span", {}, when(runs[runs.length - 1].startedAt)))));
}
