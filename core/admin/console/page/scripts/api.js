// The JSON API (docs/api.md), and the token that it needs. The token lasts as long as the tab.

const TOKEN = "forebay.token";
const PATIENCE_MS = 15000;

export class ApiError extends Error {
  /** `status` is 0 if there was no answer. */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const hasToken = () => sessionStorage.getItem(TOKEN) !== null;
export const setToken = (token) => sessionStorage.setItem(TOKEN, token.trim());
export const forgetToken = () => sessionStorage.removeItem(TOKEN);

export const poolPath = (name) => `pools/${encodeURIComponent(name)}`;

export async function request(method, path, body) {
  const token = sessionStorage.getItem(TOKEN);
  // No header could carry it.
  if (!/^[ -~]+$/.test(token)) throw new ApiError(401, "The token is wrong.");
  let response;
  let answer;
  try {
    response = await fetch(`api/${path}`, {
      method,
      headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
      body: JSON.stringify(body),
      cache: "no-store",
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
    answer = await response.json();
  } catch {
    throw new ApiError(response?.status ?? 0, "The program does not answer.");
  }
  if (!response.ok) throw new ApiError(response.status, answer.error);
  return answer;
}

export const get = (path) => request("GET", path);
