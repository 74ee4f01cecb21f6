// Drives the plugin with the official TypeScript SDK, which validates every
// message against the protocol's schema. Usage: client.js HOST STOPPED_CONTAINER
import assert from "node:assert/strict";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { CallToolResultSchema } from "@modelcontextprotocol/sdk/types.js";

const [host, container] = process.argv.slice(2);
assert(host !== undefined && container !== undefined);

const client = new Client({ name: "typescript-sdk", version: "1" });
const protocolErrors: Error[] = [];
client.onerror = (error) => protocolErrors.push(error);

async function call(name: string, args: Record<string, unknown>): Promise<{ text: string; failed: boolean }> {
  const result = CallToolResultSchema.parse(await client.callTool({ name, arguments: args }));
  const [block, ...others] = result.content;
  assert(block?.type === "text");
  assert.deepEqual(others, []);
  assert.equal(result.structuredContent, undefined);
  return { text: block.text, failed: result.isError ?? false };
}

// The SDK passes on only a few variables, as real assistants do.
await client.connect(new StdioClientTransport({ command: "docker", args: ["mcpops", "serve"] }));
try {
  assert(client.getInstructions());
  await client.ping();

  const { tools } = await client.listTools();
  assert.equal(tools.find((tool) => tool.name === "docker_inspect")?.annotations?.readOnlyHint, true);

  const started = await call("docker_start", { host, container });
  assert(!started.failed, started.text);

  const list = await call("docker_list_containers", { name: container, status: "running" });
  assert(!list.failed && list.text.includes("busybox"), list.text);

  const wrong = await call("docker_get_logs", { container, tail: "many" });
  assert(wrong.failed, wrong.text);

  assert.deepEqual(protocolErrors, []);
} finally {
  await client.close();
}
