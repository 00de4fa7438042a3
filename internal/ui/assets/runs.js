// A run as it happens. It goes on, and keeps its view, while other pages are shown.

import { run } from "./api.js";
import { button, el, fill } from "./dom.js";
import { duration, sign } from "./format.js";
import { errorNotice, failureNotice, flowCard, flowsTally, timeSpan } from "./result.js";

/** @param {HTMLElement} view @param {{paths: string[], env: string, mode: string, cassette: string}} input */
export async function watchRun(view, input) {
  const stop = new AbortController();
  const status = el("div", { className: "row outcome", role: "status" }, el("span", "spinner"), el("b", "grow", "Running…"), button("Stop", () => stop.abort()));
  const notices = el("div", "stack"), failed = el("div", "stack"), others = el("div", "stack"), pending = el("div", "card pending");
  fill(view, status, notices, failed, others, pending).ariaBusy = "true";
  /** @type {Flow[]} */
  const flows = [];
  let ending = [el("b", {}, "The run did not finish")];
  try {
    for await (const { step, flow, warning, failure, done } of run(input, stop.signal)) {
      if (step) pending.append(el("div", { className: "row", title: step.flow }, sign(step.status), el("span", "muted", step.flow), step.name));
      if (flow) {
        flows.push(flow);
        for (const row of [...pending.querySelectorAll("div")]) if (row.title === flow.name) row.remove();
        (flow.status === "passed" || flow.status === "skipped" ? others : failed).append(flowCard(flow, timeSpan([flow])));
      }
      if (warning) notices.append(el("p", "notice warn", warning));
      if (failure) notices.append(failureNotice(failure));
      if (done) ending = [sign(done.status), el("b", {}, `The ${input.mode === "live" ? "live run" : input.mode === "record" ? "recording" : "replay"} ${done.status === "error" ? "had an error" : done.status} in ${duration(done.durationMs)}`)];
      if (done?.openapi) ending.push(el("span", "muted", `OpenAPI coverage: ${done.openapi.covered} of ${done.openapi.operations}`));
      if (failure) ending = [sign("error"), el("b", {}, flows.length ? "The run ended with an error" : "Nothing ran")];
    }
  } catch (error) {
    if (stop.signal.aborted) ending = [el("b", {}, "Stopped")];
    else notices.append(errorNotice(error));
  }
  fill(status, ...ending, flowsTally(flows));
  view.ariaBusy = null;
}
