// Every view is a link of the form #/page?name=value.

/** @param {Params} params */
export function query(params) {
  const text = new URLSearchParams(Object.entries(params).flatMap(([name, value]) => value ? [[name, String(value)]] : [])).toString();
  return text && "?" + text.replaceAll("%2F", "/");
}

/** @param {string} page @param {Params} [params] */
export const link = (page, params = {}) => `#/${page}${query(params)}`;

export function current() {
  const [path, ...rest] = location.hash.slice(2).split("?");
  return { page: path || "flows", params: Object.fromEntries(new URLSearchParams(rest.join("?"))) };
}

/** The link to this view with some changes. @param {Params} changes */
export function changed(changes) {
  const { page, params } = current();
  return link(page, { ...params, ...changes });
}

/** Puts changes into the address without drawing the page again. @param {Params} changes */
export const remember = (changes) => history.replaceState(null, "", changed(changes));
