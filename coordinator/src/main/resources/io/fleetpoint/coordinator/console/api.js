// The REST API, the caller's token, and keeping a view fresh.
const ROLES = ['viewer', 'diagnostics', 'operator', 'admin'];
const REFRESH_MILLIS = 1000;
const PATIENCE_MILLIS = 8000;

/** Who is signed in, as /v1/whoami says. */
export const caller = {name: '', role: '', selector: '*'};
export const may = role => ROLES.indexOf(caller.role) >= ROLES.indexOf(role);

/** The token lasts as long as the tab, and is never in a link. */
export const token = {
  get: () => sessionStorage.getItem('token'),
  set: value => value ? sessionStorage.setItem('token', value) : sessionStorage.removeItem('token'),
};

/** Status 0 is no answer at all. */
export class Refusal extends Error {
  constructor(status, detail) {
    super(detail);
    this.status = status;
    this.passing = status === 0 || status === 429 || (status >= 502 && status <= 504);
  }
}

export const query = fields => {
  const text = new URLSearchParams(Object.entries(fields).filter(([, value]) => value)).toString();
  return text && `?${text}`;
};

export async function send(method, path, {body, key, patience = PATIENCE_MILLIS} = {}) {
  const headers = {...token.get() && {Authorization: `Bearer ${token.get()}`}, ...key && {'Idempotency-Key': key}};
  const response = await fetch(`v1/${path}`, {method, headers, body: body && JSON.stringify(body), signal: AbortSignal.timeout(patience)})
    .catch(() => Promise.reject(new Refusal(0, 'This coordinator does not answer.')));
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({detail: `The answer was HTTP ${response.status}.`}));
  throw new Refusal(response.status, problem.detail);
}

export async function get(path, options) {
  return (await send('GET', path, options)).json().catch(() => Promise.reject(new Refusal(0, 'The answer broke off.')));
}

export const result = (id, fields = {}) => get(`operations/${id}/result${query(fields)}`, {patience: 120_000});

/**
 * Calls `refresh` until it returns true or the signal is aborted. A slow answer spaces the calls out, and a hidden tab
 * makes none. A refusal goes to `refused`, and is tried again: the next leader may answer.
 */
export async function keepFresh(signal, refresh, refused) {
  for (let first = true; !signal.aborted; first = false) {
    const began = performance.now();
    try {
      if ((first || !document.hidden) && await refresh() === true) return;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (!signal.aborted && refused(error) === true) return;
    }
    const rest = Math.min(5 * REFRESH_MILLIS, Math.max(REFRESH_MILLIS, 10 * (performance.now() - began)));
    await new Promise(resolve => setTimeout(resolve, rest));
  }
}
