// The keyboard: "/" searches, and the arrow keys move through a list.

/** @param {KeyboardEvent} event */
export function onKey(event) {
  const from = event.target;
  if (!(from instanceof HTMLElement) || event.ctrlKey || event.metaKey || event.altKey) return;
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  /** @type {HTMLElement[]} */
  const stops = [...document.querySelectorAll(/** @type {"a"} */ ("input[type=search], a.item"))];
  let to;
  if (event.key === "/" && !from.matches("input, select")) to = stops[0];
  else if (step && stops.includes(from)) to = stops[stops.indexOf(from) + step];
  if (!to) return;
  event.preventDefault();
  to.focus();
}
