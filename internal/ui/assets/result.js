// The result tree: flows, their steps on a time line, and what each step found.

import { Refusal } from "./api.js";
import { disclosure, el } from "./dom.js";
import { badge, code, duration, sign, tally, tone } from "./format.js";
import { exchange, masked } from "./message.js";

const maxOpened = 5;

/** @param {Place} at */
const source = (at) => el("div", "source mono", el("div", "muted", at.line ? `${at.file}:${at.line}` : at.file),
  at.before + at.marked !== "" && el("pre", {}, el("span", "gutter", String(at.line)), masked(at.before), masked(at.marked, "fault"), masked(at.after)));

/** @param {Finding} f */
function difference(f) {
  const changes = f.changes ?? (f.want || f.got ? [{ path: "", want: f.want, got: f.got }] : []);
  /** @param {string} side @param {string} [value] */
  const cell = (side, value) => value ? el("td", side, masked(value)) : el("td", "muted", el("i", {}, "nothing"));
  return changes.length > 0 && el("table", "diff", el("tr", {}, f.changes && el("th", {}, "At"), el("th", {}, "Want"), el("th", {}, "Got")),
    ...changes.map(({ path, want, got }) => el("tr", "mono", path && el("td", {}, path), cell("want", want), cell("got", got))));
}

/** @param {Finding} f */
const finding = (f) => el("div", "finding", sign(f.verdict), el("div", "stack tight",
  masked((f.verdict === "not checked" ? "Not checked: " : "") + f.message, tone(f.verdict) === "bad" ? "strong wrap" : "muted wrap"),
  f.at && source(f.at), difference(f), f.details && el("pre", "muted", masked(f.details.join("\n"))), f.hint && el("p", "muted", f.hint)));

/** @param {Failure} failure */
export const failureNotice = ({ error, problems }) =>
  el("div", { className: "notice bad stack", role: "alert" }, ...(problems?.map(finding) ?? [el("p", "lines", error)]));

/** @param {unknown} error */
export const errorNotice = (error) => failureNotice(error instanceof Refusal ? error.failure : { error: error instanceof Error ? error.message : String(error) });

/** @param {Step} step */
const notChecked = (step) => (step.findings ?? []).filter((f) => f.verdict === "not checked").length;

/** @param {Flow[]} flows */
export function flowsTally(flows) {
  /** @type {Counts} */
  const counts = {};
  const steps = flows.flatMap((flow) => flow.steps ?? []);
  for (const { status } of steps) counts[status] = (counts[status] ?? 0) + 1;
  return tally(counts, steps.reduce((sum, step) => sum + notChecked(step), 0));
}

/** The time that the steps which ran have covered. @param {Flow[]} flows */
export function timeSpan(flows) {
  let start = Infinity, end = -Infinity;
  for (const step of flows.flatMap((flow) => flow.steps ?? []).filter((step) => step.status !== "skipped")) {
    start = Math.min(start, instant(step));
    end = Math.max(end, instant(step) + step.durationMs);
  }
  return { start, length: Math.max(end - start, 0) };
}

/** Date.parse drops what is below a millisecond. @param {Step} step */
const instant = ({ startedAt }) => Date.parse(startedAt) + Number("0." + (startedAt.match(/\.\d{3}(\d+)/)?.[1] ?? 0));

/** @param {Step} step @param {ReturnType<typeof timeSpan>} span @param {boolean} open */
function stepRow(step, span, open) {
  const ran = step.status !== "skipped", bar = el("span", `bar ${tone(step.status)}`);
  bar.style.left = `${100 * (instant(step) - span.start) / span.length}%`;
  bar.style.width = `${100 * step.durationMs / span.length}%`;
  const summary = el("summary", "step", sign(step.status),
    el("span", "row tight", el("span", ran ? "cut" : "cut muted", step.name), step.attempts > 1 && badge(`${step.attempts} attempts`),
      notChecked(step) > 0 && badge(`${notChecked(step)} not checked`, "warn")),
    code(step.response?.status), el("span", "track", ran && bar), el("span", "number muted", ran ? duration(step.durationMs) : "skipped"));
  const findings = step.findings ?? [];
  return disclosure(summary, () => [
    ...findings.filter((f) => f.verdict !== "held").map(finding),
    step.note && el("p", "notice lines", step.note),
    exchange(step.request, step.response),
    ...findings.filter((f) => f.verdict === "held").map(finding),
  ], open);
}

/** @param {Flow} flow @param {ReturnType<typeof timeSpan>} span @param {Child} [action] */
export function flowCard(flow, span, action) {
  let failures = 0;
  const card = el("section", "card flow", el("header", {}, el("h2", {}, flow.name), badge(flow.status, tone(flow.status)),
    el("span", "muted grow cut", [flow.file, flow.env, flow.row && `row ${flow.row}`].filter(Boolean).join(" · ")), action));
  for (const step of flow.steps ?? []) card.append(stepRow(step, span, tone(step.status) === "bad" && failures++ < maxOpened));
  return card;
}
