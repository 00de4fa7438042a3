// Builds elements. Text only ever becomes a text node, so nothing recorded can be markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Partial<HTMLElementTagNameMap[Tag]>} [properties] a string is the class
 * @param {Child[]} children
 */
export function el(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, typeof properties === "string" ? { className: properties } : properties);
  return fill(element, ...children);
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...children.flatMap((child) => child || []));
  return element;
}

/** @param {string} selector of an element that index.html has */
export const fixed = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

/** @param {string} label @param {HTMLElement} control */
export const field = (label, control) => el("label", "field", el("span", {}, label), control);

/**
 * @param {string} name
 * @param {(string | [value: string, label: string])[]} choices
 * @param {string} [chosen]
 */
export function select(name, choices, chosen) {
  return el("select", { name }, ...choices.map((choice) => {
    const [value, label] = typeof choice === "string" ? [choice, choice] : choice;
    return el("option", { value, selected: value === chosen }, label);
  }));
}

/** @param {string} label @param {string} [value] */
export const search = (label, value = "") => el("input", { type: "search", name: "q", placeholder: label, ariaLabel: label, value, autocomplete: "off" });

/** @param {string} label @param {() => unknown} onclick @param {string} [className] */
export const button = (label, onclick, className = "") => el("button", { type: "button", onclick, className }, label);

/** A link in a list, from which the arrow keys move to its neighbours.
 * @param {string} href @param {boolean} current @param {string} kind @param {Child[]} children */
export const item = (href, current, kind, ...children) => el("a", { href, className: `item ${kind}`, ariaCurrent: current ? "true" : null }, ...children);

/** @param {string} title @param {string} advice @param {string} [command] */
export const empty = (title, advice, command) => el("div", "empty", el("h2", {}, title), el("p", {}, advice), command && el("pre", {}, command));

/** A row that opens. Its content is built when it first does.
 * @param {HTMLElement} summary @param {() => Child[]} content @param {boolean} [open] */
export function disclosure(summary, content, open = false) {
  const details = el("details", { open, className: "fold" }, summary);
  const build = () => details.open && details.childElementCount === 1 && details.append(el("div", "stack inside", ...content()));
  details.ontoggle = build;
  build();
  return details;
}
