// The HTML report's filter. The rest of the page works without it.
"use strict";
(() => {
  /** @param {string} selector @param {ParentNode} [within] */
  const all = (selector, within = document) => /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);
  const [bar] = all("#filter");
  const [shown] = all("#shown");
  const [nothing] = all("#nothing");
  const query = /** @type {HTMLInputElement} */ (all("#query")[0]);
  const statuses = /** @type {HTMLInputElement[]} */ (all("[name=status]", bar));
  const items = all(".item");
  const groups = all(".group").map((element) => ({ element, wasOpen: element.hasAttribute("open") }));
  const steps = all(".step").length;
  const mostToOpen = 200;

  /** @type {string[] | undefined} Each item's text with its flow's, read at the first search. */
  let texts;

  /** @param {HTMLElement} item */
  const textOf = (item) => `${item.closest(".flow")?.firstElementChild?.children[1].textContent ?? ""} ${item.textContent}`.toLowerCase();

  function filter() {
    const words = query.value.toLowerCase().split(/\s+/).filter(Boolean);
    const status = statuses.find((input) => input.checked)?.value ?? "";
    const filtered = words.length > 0 || status !== "";
    const filled = new Set();
    let matches = 0;
    items.forEach((item, i) => {
      const fits = (!status || item.classList.contains(status)) && words.every((word) => (texts ??= items.map(textOf))[i].includes(word));
      item.toggleAttribute("hidden", !fits);
      if (fits) {
        filled.add(item.parentElement).add(item.parentElement?.parentElement);
        matches += Number(item.classList.contains("step"));
      }
    });
    for (const { element, wasOpen } of groups) {
      element.toggleAttribute("hidden", filtered && !filled.has(element));
      if (element instanceof HTMLDetailsElement) {
        element.open = wasOpen || (filtered && matches <= mostToOpen && filled.has(element));
      }
    }
    nothing.hidden = !filtered || filled.size > 0;
    showCount(filtered ? `${matches} of ` : "");
  }

  /** @param {string} part */
  function showCount(part) {
    shown.textContent = `${part}${steps} ${steps === 1 ? "step" : "steps"}`;
  }

  bar.addEventListener("input", filter);
  document.addEventListener("keydown", (event) => {
    if (event.key === "/" && event.target !== query && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      query.focus();
    } else if (event.key === "Escape") {
      query.value = "";
      statuses[0].checked = true;
      filter();
    }
  });
  showCount("");
  bar.hidden = false;
})();
