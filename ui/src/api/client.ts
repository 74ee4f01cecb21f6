import type { Failure, FailureCode, Launch, Topic } from "./types.gen";

export class ApiError extends Error {
  readonly code: FailureCode;

  constructor(failure: Failure) {
    super(failure.message);
    this.code = failure.code;
  }
}

let backend: Launch = { url: "", token: "" };

export function setBackend(launch: Launch) {
  backend = launch;
}

/** Builds a route, escaping each name in it. */
export function route(parts: TemplateStringsArray, ...names: string[]): string {
  return String.raw(parts, ...names.map(encodeURIComponent));
}

async function request(method: string, path: string, body?: object, signal?: AbortSignal): Promise<Response> {
  const response = await fetch(`${backend.url}/api${path}`, {
    method,
    signal,
    // Without this, a browser holds back a request while another to the same address is still streaming.
    cache: "no-store",
    headers: { Authorization: `Bearer ${backend.token}`, ...(body && { "Content-Type": "application/json" }) },
    body: body && JSON.stringify(body),
  }).catch(() => {
    throw new Error("MCP Ops did not answer.");
  });
  if (!response.ok) throw new ApiError((await response.json()) as Failure);
  return response;
}

export async function get<T>(path: string, signal: AbortSignal): Promise<T> {
  return (await (await request("GET", path, undefined, signal)).json()) as T;
}

/** Answers that came before anything was on screen to ask for them. Each is used once. */
export const preloaded = new Map<string, unknown>();

export async function preload(path: string, signal: AbortSignal) {
  // Whoever shows the route reads it again, and reports a failure.
  preloaded.set(path, await get(path, signal).catch(() => undefined));
}

/** Yields each line of a streamed response. */
export async function* stream<T extends object>(method: string, path: string, signal: AbortSignal): AsyncGenerator<T> {
  const reader = (await request(method, path, undefined, signal)).body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let part = await reader?.read(); part && !part.done; part = await reader?.read()) {
    const lines = (rest + part.value).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines.filter(Boolean)) {
      const value = JSON.parse(line) as T & { error?: Failure };
      if (value.error) throw new ApiError(value.error);
      yield value as Awaited<T>;
    }
  }
}

/** What is on screen and must be read again when its topic changes. */
export const readers = new Set<{ topic: Topic; reload: () => Promise<void> }>();

export async function refresh(topic: Topic) {
  await Promise.all([...readers].filter((reader) => reader.topic === topic).map((reader) => reader.reload()));
}

/** Makes a change, and returns once the page shows it. */
export async function change<T = undefined>(topic: Topic, method: string, path: string, body?: object): Promise<T> {
  const response = await request(method, path, body);
  const result: unknown = response.status === 204 ? undefined : await response.json();
  await refresh(topic);
  return result as T;
}
