/** Calls the API. Paths are relative, so the console also works under a proxy's prefix. */
import { currentAccount, currentKey, endSession } from "./session.js";

export class ApiError extends Error {
  /** @param {number} status 0 if there was no reply
   * @param {Problem} problem */
  constructor(status, problem) {
    super(problem.detail);
    this.status = status;
    this.problem = problem;
  }
}

/** A tag for templates: each value becomes one part of the path or query, whatever it holds.
 * @param {TemplateStringsArray} parts
 * @param {...(string | number)} values */
export function path(parts, ...values) {
  return String.raw(parts, ...values.map(encodeURIComponent));
}

/** @typedef {object} CallOptions
 * @property {object} [body] sent as JSON, unless it is a Blob or FormData
 * @property {Record<string, string>} [headers]
 * @property {AbortSignal} [signal]
 * @property {(stage: "sending" | "receiving", fraction: number) => void} [onProgress] */

/** Uses XMLHttpRequest, since fetch cannot report how much has been sent.
 * @param {string} method
 * @param {string} target
 * @param {CallOptions} options
 * @returns {Promise<XMLHttpRequest>} */
function exchange(method, target, { body, headers, signal, onProgress }) {
  const isJson = body && !(body instanceof Blob || body instanceof FormData);
  const request = new XMLHttpRequest();
  request.open(method, target);
  request.responseType = "blob";
  const allHeaders = {
    Authorization: `Bearer ${currentKey()}`,
    ...(isJson && { "Content-Type": "application/json" }),
    ...headers,
  };
  for (const [name, value] of Object.entries(allHeaders)) request.setRequestHeader(name, value);
  if (onProgress) {
    request.upload.onprogress = (event) => onProgress("sending", event.loaded / event.total);
    request.onprogress = (event) => onProgress("receiving", event.loaded / event.total);
  }
  signal?.addEventListener("abort", () => request.abort());
  return new Promise((resolve) => {
    request.onloadend = () => resolve(request);
    request.send(isJson ? JSON.stringify(body) : body);
  });
}

/** @param {XMLHttpRequest} request
 * @returns {Promise<Problem>} */
async function problemOf(request) {
  if (request.getResponseHeader("Content-Type")?.startsWith("application/problem+json"))
    return JSON.parse(await request.response.text());
  if (request.status)
    return { title: "The call failed", detail: `The reply was HTTP ${request.status}.` };
  return {
    title: "The service did not answer",
    detail:
      "Check that it is running, and that any file you chose has not changed since. Then try again.",
  };
}

/** @param {string} method
 * @param {string} target
 * @param {CallOptions} [options]
 * @returns {Promise<{blob: Blob, header: (name: string) => string}>} */
export async function send(method, target, options = {}) {
  const request = await exchange(method, target, options);
  options.signal?.throwIfAborted();
  if (request.status === 401 && currentAccount()) endSession();
  if (request.status < 200 || request.status > 299)
    throw new ApiError(request.status, await problemOf(request));
  return { blob: request.response, header: (name) => request.getResponseHeader(name) ?? "" };
}

/** For a reply in JSON, whose type the caller states.
 * @template T
 * @param {string} method
 * @param {string} target
 * @param {CallOptions} [options]
 * @returns {Promise<T>} */
export async function call(method, target, options) {
  return JSON.parse(await (await send(method, target, options)).blob.text());
}

export async function getModels() {
  /** @type {{models: ModelSummary[]}} */
  const { models } = await call("GET", "v1/models");
  return models.sort((a, b) => a.title.localeCompare(b.title));
}

/** @param {string} name
 * @param {number} [version]
 * @returns {Promise<Card>} */
export function getCard(name, version) {
  return call("GET", path`v1/models/${name}` + (version ? `?version=${version}` : ""));
}
