// The History page: past runs, their trend, and one run's waterfall.

import { get } from "./api.js";
import { el, empty, item, select } from "./dom.js";
import { count, duration, sign, when } from "./format.js";
import { plot, statusOf } from "./plot.js";
import { errorNotice, flowCard, flowsTally, timeSpan } from "./result.js";
import { changed, link } from "./route.js";

/** @param {PastRun} run @param {string} chosen */
const runItem = (run, chosen) => item(changed({ run: run.id }), run.id === chosen, "", sign(statusOf(run)),
  el("span", "grow", el("span", "cut", run.flows.length > 2 ? count(run.flows.length, "flow") : run.flows.join(", ")),
    el("small", "cut muted", [when(run.startedAt), run.replayed ? "replay" : "live", run.env, run.notChecked && `${run.notChecked} not checked`, run.partial && "last steps only"].filter(Boolean).join(" · "))),
  el("span", "number muted", duration(run.durationMs)));

/** @param {string} id @param {string | undefined} only a flow's name @param {AbortSignal} signal */
async function waterfall(id, only, signal) {
  const flows = /** @type {Flow[]} */ (await get("history/run", { id }, signal)).filter((flow) => !only || flow.name === only);
  const span = timeSpan(flows), started = Number.isFinite(span.start) ? ` at ${when(new Date(span.start).toISOString())}` : "";
  const view = el("div", "stack", el("div", "row outcome", el("h1", {}, `Run${started}`), flowsTally(flows), el("span", "muted grow", duration(span.length)), el("small", "mono muted", id)));
  for (const flow of flows) view.append(flowCard(flow, span, !only && el("a", { href: link("history", { flow: flow.name, run: id }) }, "Trend")));
  return view;
}

/** @type {Page} */
export async function historyPage({ flow, run }, signal) {
  /** @type {PastRun[]} */
  const all = await get("history", {}, signal);
  if (all.length === 0) return empty("No runs yet", "Each run leaves its steps here. Start one on the Flows page, or in a terminal:", "reprise run flows/");
  /** @type {PastRun[]} */
  const runs = flow ? await get("history", { flow }, signal) : all;
  const names = new Set([...all, ...runs].flatMap((past) => past.flows).concat(flow ?? []).sort());
  const filter = select("flow", [["", "All flows"], ...names], flow);
  filter.ariaLabel = "Flow";
  filter.onchange = () => location.assign(link("history", { flow: filter.value }));
  const chosen = run ?? runs[0]?.id;
  return el("div", "split",
    el("aside", {}, el("div", "filters", filter), el("nav", { className: "list", ariaLabel: "Runs" }, ...runs.map((past) => runItem(past, chosen)))),
    runs.length === 0 ? empty(`${flow} has not run yet`, "Run it on the Flows page.") : el("div", "pane stack",
      plot(flow ? `${flow} over time` : "All runs over time", runs, chosen), await waterfall(chosen, flow, signal).catch(errorNotice)));
}
