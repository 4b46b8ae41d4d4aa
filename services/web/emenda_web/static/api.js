// Calls the HTTP API as the person who is signed in.

export class Refusal extends Error {
  /**
   * @param {number} status 0 if the server could not be reached.
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }

  /** Whether the same request can succeed later. */
  get passing() {
    return [0, 401, 408, 429].includes(this.status) || this.status >= 500;
  }
}

/**
 * @param {string} method
 * @param {string} url
 * @param {object} [body] Sent as JSON, unless it is a form's data.
 * @param {RequestInit} [options]
 * @returns {Promise<any>}
 */
export async function call(method, url, body, options = {}) {
  const json = body && !(body instanceof FormData);
  let response;
  let answer;
  try {
    response = await fetch(url, {
      method,
      headers: { "X-Emenda-Page": "1", ...(json && { "Content-Type": "application/json" }) },
      body: json ? JSON.stringify(body) : /** @type {FormData | undefined} */ (body),
      ...options,
    });
    answer = await response.json();
  } catch {
    const status = response && !response.ok ? response.status : 0;
    throw new Refusal(
      status,
      status ? `The server answered ${status}.` : "Emenda does not answer.",
    );
  }
  if (response.ok) return answer;
  const signedOut = response.status === 401 && url.startsWith("/api/") && !url.endsWith("password");
  throw new Refusal(response.status, signedOut ? "You are no longer signed in." : answer.error);
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

export function randomKey() {
  return [...crypto.getRandomValues(new Uint32Array(3))]
    .map((n) => n.toString(16).padStart(8, "0"))
    .join("");
}
