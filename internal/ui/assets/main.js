// Draws the page that the address names.

import { getProject } from "./api.js";
import { cassettesPage } from "./cassettes.js";
import { el, empty, fill, fixed } from "./dom.js";
import { flowsPage } from "./flows.js";
import { historyPage } from "./history.js";
import { onKey } from "./keys.js";
import { resendPage } from "./resend.js";
import { errorNotice } from "./result.js";
import { current } from "./route.js";
import { trafficPage } from "./traffic.js";

const pages = new Map([["flows", flowsPage], ["history", historyPage], ["cassettes", cassettesPage], ["traffic", trafficPage], ["resend", resendPage]]);
const main = fixed("main");
let shown = new AbortController(), shownList = "";

async function draw() {
  shown.abort();
  const { signal } = shown = new AbortController(), { page, params } = current();
  for (const a of fixed(".top nav").querySelectorAll("a")) {
    a.ariaCurrent = a.hash === "#/" + page ? "page" : null;
    if (a.ariaCurrent) document.title = `${a.textContent} · reprise`;
  }
  main.ariaBusy = "true";
  const view = await pages.get(page)?.(params, signal).catch((error) => el("div", "pane", errorNotice(error)));
  if (signal.aborted) return;

  // The list keeps its place, and the keyboard its focus, when only the choice has changed.
  const focused = main.contains(document.activeElement) ? document.activeElement : null, top = main.querySelector(".list")?.scrollTop ?? 0;
  fill(main, view ?? empty("No such page", "Choose one above.")).ariaBusy = null;
  const list = [page, params.offset].join();
  if (list === shownList) main.querySelector(".list")?.scrollTo({ top });
  shownList = list;
  main.querySelector(".item[aria-current]")?.scrollIntoView({ block: "nearest" });
  if (focused) {
    const twin = main.querySelector(focused.matches(".item") ? ".item[aria-current]" : `[name="${focused.getAttribute("name")}"]:enabled`);
    (twin instanceof HTMLElement ? twin : main).focus();
  }
}

/** @param {string} theme */
function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  fixed("#theme").textContent = `Theme: ${theme}`;
}

setTheme(localStorage.getItem("theme") ?? "auto");
fixed("#theme").onclick = () => {
  const themes = ["auto", "light", "dark"], next = themes[(themes.indexOf(document.documentElement.dataset.theme ?? "") + 1) % themes.length];
  localStorage.setItem("theme", next);
  setTheme(next);
};
addEventListener("hashchange", draw);
addEventListener("keydown", onKey);
draw();
getProject(new AbortController().signal).then(({ name }) => fill(fixed("#project"), name), () => {}); // the page says what is wrong
