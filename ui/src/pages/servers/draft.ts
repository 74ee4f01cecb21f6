import type { Server, ServerChange, ServerValue } from "../../api/types.gen";
import { lines, without } from "../../format";
import { joinWords, splitWords } from "./words";

/** A stored value never reaches the page, so its line is its name alone. */
function valueLines(values: ServerValue[] = []): string {
  return values.map(({ name, stored, value = "" }) => (stored ? name : `${name}=${value}`)).join("\n");
}

/** A server as the text of the form's fields. */
export function draftOf(server: Partial<Server> = {}) {
  return {
    name: server.name ?? "",
    description: server.description ?? "",
    source: server.url ? "url" : "container",
    url: server.url ?? "",
    headers: valueLines(server.headers),
    host: server.host ?? "",
    image: server.image ?? "",
    entrypoint: server.entrypoint ?? "",
    command: joinWords(server.command),
    env: valueLines(server.env),
    transport: server.transport ?? "stdio",
    port: String(server.port ?? ""),
    path: server.path ?? "",
    keepRunning: server.keepRunning ?? false,
    mounts: server.mounts?.join("\n") ?? "",
    network: server.network ?? "",
    user: server.user ?? "",
    memory: server.memory ?? "",
    cpus: String(server.cpus ?? ""),
    pids: String(server.pids ?? ""),
  };
}

export type Draft = ReturnType<typeof draftOf>;

/** The values to set and the names to remove. Errors give no text, since a stray line may be a secret. */
function valueChanges(field: string, before: string, after: string): [set: string[], removed: string[]] {
  const nameOf = (line: string) => line.replace(/=.*/, "");
  const given = lines(after)
    .filter((line) => !line.startsWith("#"))
    .map((line) => line.replace(/^([\w-]+)(?::\s+|\s+=\s*)/, "$1="));
  const known = lines(before).map(nameOf);
  if (given.some((line) => !line.includes("=") && !known.includes(line)))
    throw new Error(`${field}: a line has no value. Write each as KEY=value.`);
  const changed = without(given, lines(before));
  // In a line pasted from a .env file, these would silently become part of the secret.
  if (changed.some((line) => /^[^=]*=(["']).*\1$|\s#/.test(line)))
    throw new Error(`${field}: a value has quotes around it, or a # comment after it. Give the value alone.`);
  return [changed, without(known, given.map(nameOf))];
}

/** The definition that a draft stands for. Fields that the form hides are empty. */
function definition(draft: Draft) {
  const external = draft.source === "url";
  const container = external ? draftOf() : draft;
  const http = container.transport === "stdio" ? draftOf() : container;
  return {
    description: draft.description.trim(),
    url: external ? draft.url.trim() : "",
    transport: external && draft.transport === "stdio" ? "" : draft.transport,
    host: container.host,
    image: container.image.trim(),
    entrypoint: container.entrypoint.trim(),
    command: splitWords(container.command),
    port: Number(http.port),
    path: http.path.trim(),
    keepRunning: http.keepRunning,
    mounts: lines(container.mounts),
    network: container.network.trim(),
    user: container.user.trim(),
    memory: container.memory.trim(),
    cpus: Number(container.cpus),
    pids: Number(container.pids),
  } satisfies ServerChange;
}

/** What was edited, and nothing else: the rest keeps its value, also if that came back masked. */
export function changeOf(before: Draft, after: Draft): ServerChange {
  const external = after.source === "url";
  const old: Record<string, unknown> = definition(before);
  const edited = Object.entries(definition(after)).filter(([key, value]) => JSON.stringify(value) !== JSON.stringify(old[key]));
  const [env, envRm] = valueChanges("Environment", before.env, external ? "" : after.env);
  const [headers, headersRm] = valueChanges("Headers", before.headers, external ? after.headers : "");
  return { ...Object.fromEntries(edited), env, envRm, headers, headersRm };
}
