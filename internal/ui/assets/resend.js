// The Resend page: choose, review, send, compare.

import { get, getProject, post } from "./api.js";
import { auditLog } from "./audit.js";
import { button, el, empty, field, fill, select } from "./dom.js";
import { destinationExample, destinationSelect } from "./drift.js";
import { differenceList, masked, messageCard } from "./message.js";
import { errorNotice } from "./result.js";
import { link, remember } from "./route.js";

/** @param {Review} review @param {string} to @param {() => void} send @param {() => void} decline */
const reviewView = ({ request, masks }, to, send, decline) => [
  el("h2", { tabIndex: -1 }, "Review: nothing has been sent yet"), messageCard("Will be sent", request, true),
  masks && el("p", "notice warn", "These masks are sent as they stand, not their secrets: ", masked(masks.join(" "), "mono")),
  el("div", "row", button(`Send this ${request.method} to ${to}`, send, "danger"), button("Cancel", decline)),
];

/** @param {Resent} resent */
const answersView = (resent) => [
  el("h2", { tabIndex: -1 }, "The two answers"),
  el("div", "notice", resent.differences?.length ? differenceList(resent.differences) : "Their status and body do not differ."),
  el("div", "pair", messageCard("Recorded", resent.old), messageCard("Now", resent.new)),
];

/** @param {Project} project @param {Record<string, string>} params @param {() => void} onAttempt @param {AbortSignal} signal */
function resendForm(project, params, onAttempt, signal) {
  const cassette = select("cassette", [...new Set((project.cassettes ?? []).concat(params.cassette ?? []))], params.cassette);
  const line = el("input", { type: "number", name: "line", min: "1", required: true, value: params.line ?? "1" });
  const to = destinationSelect(project, params.to), stage = el("div", "stack");
  const method = el("input", { name: "method", placeholder: "As recorded", size: 10, value: params.method ?? "" });
  const path = el("input", { name: "path", placeholder: "As recorded", value: params.path ?? "" });
  let waiting = "", turn = 0; // the id of the review on show; a count that outdates slow answers

  /** @param {string} id */
  const decline = (id) => post("resend/decline", { id }).then(onAttempt, () => {}); // one that is lost expires
  function withdraw() {
    if (waiting) decline(waiting);
    waiting = "";
    fill(stage);
    return ++turn;
  }
  /** @param {Child[]} children */
  const show = (...children) => fill(stage, ...children).querySelector("h2")?.focus();
  async function send() {
    const id = waiting;
    waiting = "";
    show(el("p", "row", el("span", "spinner"), "Sending…"));
    show(...await /** @type {Promise<Resent>} */ (post("resend/send", { id })).then(answersView, (error) => [errorNotice(error)]));
    onAttempt();
  }
  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    const mine = withdraw();
    try {
      /** @type {Review} */
      const review = await post("resend/review", { cassette: cassette.value, line: line.valueAsNumber, to: to.value, method: method.value, path: path.value });
      if (mine !== turn) return decline(review.id);
      waiting = review.id;
      show(...reviewView(review, to.value, send, withdraw));
    } catch (error) {
      show(errorNotice(error));
      onAttempt();
    }
  }
  function oninput() {
    withdraw();
    remember({ cassette: cassette.value, line: line.value, to: to.value, method: method.value, path: path.value });
  }
  signal.addEventListener("abort", withdraw);
  return el("div", "stack", el("form", { className: "toolbar", onsubmit, oninput },
    field("Cassette", cassette), field("Line", line), field("Destination", to), field("Method", method), field("Path", path), el("button", "primary", "Review")), stage);
}

/** @type {Page} */
export async function resendPage(params, signal) {
  const project = await getProject(signal), log = el("div");
  const drawLog = async () => fill(log, await /** @type {Promise<Attempt[]>} */ (get("audit", {}, signal)).then(auditLog, errorNotice));
  await drawLog();
  let form;
  if (!project.destinations) form = empty("No destination yet", "A recorded request is sent only to a server that reprise.yaml names. Add one, and start reprise ui again.", destinationExample);
  else if (!project.cassettes && !params.cassette) form = empty("Nothing to resend yet", "Record a cassette first:", "reprise run flows/ --record cassettes");
  else form = resendForm(project, params, drawLog, signal);
  return el("div", "pane stack narrow", el("div", "row", el("h1", {}, "Resend"),
    el("span", "muted grow", "Try one recorded request on today’s code. You see it before it is sent."), el("a", { href: link("cassettes", { name: params.cassette, line: params.line }) }, "Find a line")), form, log);
}
