// Requests and responses, with their masks and JSON picked out.

import { el } from "./dom.js";
import { code } from "./format.js";

const mask = /(\*\*\*(?:[\w.-]+\*\*\*)?|\[redacted\])/;
const jsonToken = /("(?:[^"\\]|\\.)*":?|-?\d[\d.eE+-]*|true|false|null)/;
const maxColoured = 50000;

/** @param {string} text @param {string} [className] */
export function masked(text, className = "") {
  const span = el("span", className);
  text.split(mask).forEach((part, i) => span.append(i % 2 ? el("mark", { className: "mask", title: "A mask: the value was not kept" }, part) : part));
  return span;
}

/** @param {Message} message */
function body({ body, json }) {
  const pre = el("pre", { className: "body", tabIndex: 0 });
  if (!json || body.length > maxColoured) pre.append(masked(body));
  else body.split(jsonToken).forEach((part, i) => pre.append(i % 2 ? masked(part, part.endsWith(":") ? "key" : part[0] === '"' ? "string" : "literal") : part));
  return pre;
}

/** @param {string} title @param {Message} message @param {boolean} [showHeaders] */
export function messageCard(title, message, showHeaders = !message.body) {
  const headers = message.headers ?? [];
  return el("section", "card message",
    el("header", {}, el("h3", {}, title),
      message.method ? el("span", "mono wrap", el("b", {}, message.method), " ", masked(message.url ?? "")) : code(message.status)),
    headers.length > 0 && el("details", { open: showHeaders, className: "headers" }, el("summary", {}, `Headers (${headers.length})`),
      el("dl", "mono", ...headers.flatMap(([name, value]) => [el("dt", {}, name), el("dd", {}, masked(value))]))),
    message.body ? body(message) : el("p", "muted pad", "No body"),
    message.cut && el("p", "muted pad", "The body was longer; this is its start."));
}

/** @param {Message} [request] @param {Message} [response] */
export const exchange = (request, response) =>
  (request || response) && el("div", "pair", request && messageCard("Request", request), response && messageCard("Response", response));

/** @param {Difference[]} differences */
export const differenceList = (differences) => el("ul", "differences mono",
  ...differences.map(({ kind, text }) => el("li", kind === "added" ? "bad" : "", el("span", "kind", kind), masked(text))));
