// "Replay all": sends the traffic to a destination, and sums up what has changed.

import { post } from "./api.js";
import { button, el, field, fill, select } from "./dom.js";
import { badge, count, duration, userName } from "./format.js";
import { differenceList, masked } from "./message.js";
import { errorNotice, failureNotice } from "./result.js";

export const destinationExample = 'destinations:\n  dev: { url: "http://127.0.0.1:8080", type: local }';

/** The latest drift stays while requests are opened. */
const outcome = el("div", { className: "stack", role: "status" });

/** @param {Project} project @param {string} [chosen] */
export const destinationSelect = (project, chosen) =>
  select("to", (project.destinations ?? []).map((d) => [d.name, `${d.name} (${d.enabled ? d.type || "no type" : "disabled"})`]), chosen);

/** @param {Subject} subject @param {HTMLElement} verdict @param {Child[]} more */
const subjectRow = (subject, verdict, ...more) => el("div", "subject stack tight",
  el("div", "row", verdict, masked(subject.request, "mono wrap strong"), el("span", "muted", userName(subject.user) + (subject.count > 1 ? `, ${subject.count} times` : ""))), ...more);

/** @param {Subject[] | null} subjects */
const total = (subjects) => (subjects ?? []).reduce((sum, subject) => sum + subject.count, 0);

/** @param {DriftReport} report */
function summary(report) {
  const fresh = [...new Set((report.changed ?? []).flatMap((change) => change.newFields ?? []))];
  /** @type {[number, string, string][]} */
  const figures = [[report.identical, "identical", "good"], [total(report.changed), "changed", "warn"], [fresh.length, fresh.length === 1 ? "new field" : "new fields", "bad"], [total(report.failed), "failed", "bad"], [total(report.skipped), "skipped", ""]];
  return el("section", "card drift",
    el("header", {}, el("h2", "grow", `Drift of ${count(report.total, "request")}`), report.checkpoint !== "none" && badge(`checkpoint ${report.checkpoint}`, report.checkpoint === "kept" ? "bad" : ""), el("span", "muted", duration(report.durationMs))),
    el("div", "figures", ...figures.map(([n, label, tone]) => el("div", {}, el("b", n ? tone : "muted", String(n)), " ", el("span", "muted", label)))),
    fresh.length > 0 && el("p", "bad pad new-fields", "Newly returned, so each is a possible leak: ", masked(fresh.join(", "), "mono strong wrap")),
    ...(report.failed ?? []).map((note) => subjectRow(note, badge("failed", "bad"), masked(note.reason, "muted"))),
    ...(report.changed ?? []).map((change) => subjectRow(change, badge("changed", "warn"), differenceList(change.differences))),
    ...(report.skipped ?? []).map((note) => subjectRow(note, badge("skipped"), masked(note.reason, "muted"))));
}

/** Fills the outcome from one job at a time. @param {string} label @param {() => Promise<Child[]>} job */
async function show(label, job) {
  if (outcome.ariaBusy) return;
  fill(outcome, el("p", "row", el("span", "spinner"), label)).ariaBusy = "true";
  try {
    fill(outcome, ...await job());
  } catch (error) {
    fill(outcome, errorNotice(error));
  }
  outcome.ariaBusy = null;
  outcome.scrollIntoView({ block: "nearest" });
}

/** @param {string} path @param {object} input */
async function send(path, input) {
  /** @type {{report: DriftReport, failure: Failure | null}} */
  const { report, failure } = await post(path, input);
  return [failure && failureNotice(failure), summary(report)];
}

/** Asks before writes are sent. @param {string} to */
async function offer(to) {
  /** @type {{id: string}} */
  const { id } = await post("drift", { to, writes: true });
  return [el("div", "notice stack tight",
    el("p", {}, `Nothing is sent yet. This repeats the recorded writes on ${to}, and then restores the checkpoint, which also undoes what anyone else wrote meanwhile.`),
    el("div", "row", button(`Send writes to ${to}`, () => show(`Sending to ${to}…`, () => send("drift/confirm", { id }))), button("Cancel", () => fill(outcome))))];
}

/** @param {Project} project @returns {[form: HTMLElement, outcome?: HTMLElement]} */
export function driftPanel(project) {
  if (!project.destinations) {
    return [el("div", "notice stack tight", el("p", {}, "To replay this traffic, name a destination in reprise.yaml, and start reprise ui again:"), el("pre", {}, destinationExample))];
  }
  const to = destinationSelect(project), writes = el("input", { type: "checkbox", name: "writes" });
  /** @param {SubmitEvent} event */
  function onsubmit(event) {
    event.preventDefault();
    const name = to.value;
    if (writes.checked) show("Preparing…", () => offer(name));
    else show(`Sending to ${name}…`, () => send("drift", { to: name }));
  }
  return [el("form", { className: "toolbar", onsubmit }, field("Destination", to), el("button", "primary", "Replay all"),
    project.checkpoint ? el("label", "row tight meaning", writes, "Also send writes, between a checkpoint and its restore") : el("p", "muted meaning", "Sends the reads again, each as its user.")), outcome];
}
