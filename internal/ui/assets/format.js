// Numbers, times and statuses as people read them.

import { el } from "./dom.js";

/** @param {number} n @param {string} noun */
export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

/** @param {number} ms */
export function duration(ms) {
  if (ms > 0 && ms < 0.01) return "<0.01 ms";
  if (ms >= 1000) return `${(ms / 1000).toFixed(ms < 10000 ? 2 : 0)} s`;
  return `${Number(ms.toFixed(ms < 1 ? 2 : ms < 10 ? 1 : 0))} ms`;
}

/** @param {string} time */
export function when(time) {
  const date = new Date(time);
  const today = date.toDateString() === new Date().toDateString();
  return (today ? "" : date.toLocaleDateString([], { month: "short", day: "numeric" }) + ", ") + date.toLocaleTimeString([], { hour12: false });
}

/** @param {string} text @param {string} [tone] */
export const badge = (text, tone = "") => el("span", `badge ${tone}`, text);

/** @type {Record<string, string>} */
const tones = {
  passed: "good", held: "good", answered: "good",
  failed: "bad", broken: "bad", refused: "bad", error: "bad",
  "not checked": "warn", pending: "warn",
};

/** @param {string} status */
export const tone = (status) => tones[status] ?? "";

/** A status as a sign, so that colour is not all that tells it. @param {string} status */
export function sign(status) {
  const glyph = status === "error" ? "!" : { good: "✓", bad: "✕", warn: "?" }[tone(status)] ?? "–";
  return el("span", { className: `sign ${tone(status)}`, role: "img", ariaLabel: status, title: status }, glyph);
}

/** @param {number} [status] */
export const code = (status) => el("span", `code ${!status ? "" : status >= 500 ? "bad" : status >= 400 ? "warn" : "good"}`, String(status || "–"));

/** @param {Counts} counts @param {number} notChecked */
export function tally(counts, notChecked) {
  const statuses = /** @type {Status[]} */ (["failed", "error", "passed", "skipped"]).filter((status) => counts[status]);
  return el("span", "row tight", ...statuses.map((status) => badge(`${counts[status]} ${status === "error" ? "errored" : status}`, tone(status))),
    notChecked > 0 && badge(`${notChecked} not checked`, "warn"));
}

/** @param {User | null} user @param {boolean} [unknown] */
export const userName = (user, unknown) => user ? user.id + (user.roles?.length ? ` (${user.roles.join(", ")})` : "") : unknown ? "unknown user" : "anonymous";
