// The Cassettes page: a page of lines, one line in full, and the scan.

import { get, getProject } from "./api.js";
import { button, el, empty, fill, item, search, select } from "./dom.js";
import { code, count } from "./format.js";
import { masked, messageCard } from "./message.js";
import { errorNotice } from "./result.js";
import { changed, current, link, remember } from "./route.js";

const pageSize = 100, maxFindings = 200;

/** Each cassette's latest findings, which stay while their lines are opened. @type {Map<string, Secret[]>} */
const scans = new Map();

/** @param {string} url */
const withoutOrigin = (url) => url.replace(/^(\w+:\/\/[^/]+|\*\*\*[\w.-]+\*\*\*)(?=\/)/, "");

/** @param {string} name @param {HTMLElement} list @param {HTMLElement} footer @param {AbortSignal} signal */
async function drawLines(name, list, footer, signal) {
  const { q, method, status, line, offset: from } = current().params, offset = Math.max(Number(from) || 0, 0);
  /** @type {LinePage} */
  const page = await get("cassette", { name, q, method, status, offset }, signal);
  const lines = page.lines ?? [];
  fill(list, ...lines.map((l) => item(changed({ name, line: l.line }), String(l.line) === line, "line",
    el("span", "number muted", String(l.line)), el("b", "mono", l.method),
    el("span", { className: "grow", title: l.url }, masked(withoutOrigin(l.url), "mono cut"), l.flow && el("small", "muted cut", `${l.flow} › ${l.step}`)), code(l.status))),
  lines.length === 0 && el("p", "muted pad", page.total ? "No line matches. Loosen the filters." : "This cassette is empty. Record into it on the Flows page."),
  page.torn > 0 && el("p", "notice warn", `Line ${page.torn} is unfinished, and is left out.`));
  /** @param {string} label @param {number} to @param {boolean} possible */
  const turn = (label, to, possible) => el("button", { name: label, disabled: !possible, onclick: () => location.assign(changed({ offset: to })) }, label);
  fill(footer, el("span", { className: "muted grow", role: "status" }, (lines.length && page.matched > lines.length ? `${(offset + 1).toLocaleString("en")}–${(offset + lines.length).toLocaleString("en")} of ` : "") + count(page.matched, "line")),
    turn("Previous", Math.max(offset - pageSize, 0), offset > 0), turn("Next", offset + pageSize, offset + pageSize < page.matched));
}

/** @param {string} name @param {string} number @param {AbortSignal} signal */
async function lineView(name, number, signal) {
  /** @type {Line} */
  const line = await get("cassette/line", { name, line: number }, signal);
  return el("div", "stack",
    el("div", "row", el("h2", {}, `Line ${number}`), el("span", "muted grow", [line.flow, line.step, line.env].filter(Boolean).join(" · ")),
      el("a", { className: "button", href: link("resend", { cassette: name, line: number }) }, "Resend…")),
    messageCard("Request", line.request), messageCard("Response", line.response));
}

/** @param {string} name @param {Secret[]} found */
function scanView(name, found) {
  if (found.length === 0) return el("p", "notice good", "The scan found no likely secret.");
  return el("div", "notice bad stack tight", el("b", {}, count(found.length, "likely secret")),
    el("ul", "secrets", ...found.slice(0, maxFindings).map((f) => el("li", {}, el("a", { href: changed({ name, line: f.line }) }, `Line ${f.line}`), ` ${f.field}: ${f.kind}`)),
      found.length > maxFindings && el("li", {}, `and ${found.length - maxFindings} more`)),
    el("p", {}, "This page masks what it can recognise, but the file holds them. Mend it with ", el("code", {}, `reprise cassette scrub ${name}`)));
}

/** @type {Page} */
export async function cassettesPage(params, signal) {
  const cassettes = (await getProject(signal)).cassettes ?? [], name = params.name ?? cassettes[0];
  if (!name) return empty("No cassettes yet", "Choose the mode Record on the Flows page, or in a terminal:", "reprise run flows/ --record cassettes");
  const chooser = select("name", [...new Set([...cassettes, name])], name), words = search("URL, flow or step", params.q);
  const method = select("method", [["", "Any method"], "GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "WS", "MCP"], params.method);
  const status = select("status", [["", "Any status"], "2xx", "3xx", "4xx", "5xx"], params.status);
  [chooser.ariaLabel, method.ariaLabel, status.ariaLabel] = ["Cassette", "Method", "Status"];
  chooser.onchange = () => location.assign(link("cassettes", { name: chooser.value }));

  const list = el("nav", { className: "list", ariaLabel: "Lines" }), footer = el("footer", "row");
  let latest = new AbortController(), typing = 0;
  const draw = () => {
    latest.abort();
    latest = new AbortController();
    const wanted = AbortSignal.any([signal, latest.signal]);
    return drawLines(name, list, footer, wanted).catch((error) => wanted.aborted || fill(list, errorNotice(error)));
  };
  words.oninput = method.oninput = status.oninput = () => {
    remember({ name, q: words.value, method: method.value, status: status.value, offset: null });
    clearTimeout(typing);
    typing = setTimeout(draw, 120);
  };
  await draw();

  const before = scans.get(name), findings = el("div", { role: "status" }, !!before?.length && scanView(name, before));
  const scan = button("Scan for secrets", async () => {
    fill(findings, el("p", "row", el("span", "spinner"), "Reading every line…"));
    try {
      /** @type {{ findings: Secret[] }} */
      const { findings: found } = await get("cassette/scan", { name }, signal);
      scans.set(name, found);
      fill(findings, scanView(name, found));
    } catch (error) {
      fill(findings, errorNotice(error));
    }
  });
  return el("div", "split wide", el("aside", {}, el("div", "filters", chooser, el("div", "row tight", words, method, status)), list, footer),
    el("div", "pane stack", el("div", "row", el("h1", "grow cut", name), scan), findings,
      params.line ? await lineView(name, params.line, signal).catch(errorNotice) : empty("Choose a line", "Its request and its answer are shown here. The arrow keys move through the list.")));
}
