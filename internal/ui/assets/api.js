// Talks to the server. The token moves from the printed link into this origin's
// storage, which unlike a cookie no other port can read.

import { query } from "./route.js";

const given = new URLSearchParams(location.search).get("token");
if (given) {
  localStorage.setItem("token", given);
  history.replaceState(null, "", "/" + location.hash);
}

export class Refusal extends Error {
  /** @param {Failure} failure */
  constructor(failure) {
    super(failure.error);
    this.failure = failure;
  }
}

/** @param {string} path @param {RequestInit} init */
async function call(path, init) {
  const headers = { "X-Reprise-Token": localStorage.getItem("token") ?? "" };
  const response = await fetch("/api/" + path, { ...init, headers, credentials: "omit" }).catch((error) => {
    throw init.signal?.aborted ? error : new Error("reprise ui does not answer; start it again, and open the new link");
  });
  if (!response.ok) throw new Refusal(await response.json());
  return response;
}

/** @template T @param {string} path @param {Params} params @param {AbortSignal} signal @returns {Promise<T>} */
export const get = async (path, params, signal) => (await call(path + query(params), { signal })).json();

/** @template T @param {string} path @param {object} input @returns {Promise<T>} */
export const post = async (path, input) => (await call(path, { method: "POST", body: JSON.stringify(input) })).json();

/** @param {AbortSignal} signal @returns {Promise<Project>} */
export const getProject = (signal) => get("project", {}, signal);

/** @param {object} input @param {AbortSignal} signal @returns {AsyncGenerator<RunEvent>} */
export async function* run(input, signal) {
  const response = await call("run", { method: "POST", body: JSON.stringify(input), signal });
  const reader = /** @type {ReadableStream} */ (response.body).pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = chunk.value.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? "";
    for (const line of lines) yield JSON.parse(line);
  }
}
