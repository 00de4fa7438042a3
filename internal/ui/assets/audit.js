// The audit log: every attempt to send to a destination.

import { disclosure, el } from "./dom.js";
import { badge, code, tone, when } from "./format.js";
import { exchange, masked } from "./message.js";

/** @param {AuditMessage} m @returns {Message} */
const message = (m) => ({ status: m.status, headers: Object.entries(m.headers ?? {}), body: m.body ?? "", json: false, cut: m.truncated ?? false });

/** @param {Attempt} a */
const attemptRow = (a) => disclosure(
  el("summary", "attempt", el("span", "muted", when(a.startedAt)), el("span", {}, badge(a.status, tone(a.status))),
    masked(`${a.method ?? ""} ${a.path ?? ""}`, "mono cut"), el("span", "muted cut", `${a.command} to ${a.destination}`), code(a.response?.status)),
  () => [
    el("p", "muted", `From ${a.source}, by ${a.actor.kind}${a.actor.name ? ` (${a.actor.name})` : ""}.`), a.reason && el("p", "notice", a.reason),
    exchange(a.request && { ...message(a.request), method: a.method, url: a.path }, a.response && message(a.response)),
  ]);

/** @param {Attempt[] | null} attempts */
export const auditLog = (attempts) => el("section", "card audit", el("header", {}, el("h2", "grow", "Audit log"), el("span", "muted", "Newest first")),
  ...attempts?.length ? attempts.map(attemptRow) : [el("p", "muted pad", "Nothing has been sent. Each resend and drift is written here, refusals too.")]);
