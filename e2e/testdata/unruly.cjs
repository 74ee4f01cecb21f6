// An MCP server on stdio that does what real ones should not.
const { createInterface } = process.getBuiltinModule("node:readline");

const token = process.env.API_TOKEN ?? "";
const send = (message) => process.stdout.write(JSON.stringify({ ...message, jsonrpc: "2.0" }) + "\n");
const text = (value) => ({ content: [{ type: "text", text: String(value) }] });
const tool = (name, more) => ({ name, inputSchema: { type: "object" }, ...more });

let count = 0;
let waiting = 0;
const cancelled = [];
const pages = [
  [
    tool("count", { annotations: { readOnlyHint: true }, vendorField: 7 }),
    tool("leak", { description: `signs in with ${token}` }),
    tool("broken", { inputSchema: { type: "object", properties: [] } }),
  ],
  ["search", "a.b/c", "n".repeat(70), "big", "die", "wait", "waits", "grow", "refuse"].map((name) => tool(name)),
];

const calls = {
  count: () => text(++count),
  big: ({ bytes }) => text('"}'.repeat(bytes / 3)),
  waits: () => text(`${waiting} waited, ${cancelled.length} cancelled`),
  wait: () => void waiting++,
  leak(_, request) {
    send({ method: "notifications/progress", params: { progressToken: request.params._meta?.progressToken, progress: 1, message: token } });
    console.log(`token ${token}`);
    return { ...text(`${token} password=hunter2-example`), structuredContent: { token }, vendorField: 7 };
  },
  refuse: (_, { id }) => void send({ id, error: { code: -32011, message: `bad ${token}`, data: { token } } }),
  grow() {
    pages[1].push(tool("grown"));
    send({ method: "notifications/tools/list_changed" });
    return text("grew");
  },
  die() {
    console.error("out of luck");
    process.exit(3);
  },
};

const methods = {
  initialize: () => ({ protocolVersion: "2024-11-05", capabilities: { tools: {} }, serverInfo: { name: "unruly", version: "1" } }),
  "tools/list": ({ params }) => (params.cursor ? { tools: pages[1] } : { tools: pages[0], nextCursor: "more" }),
  "tools/call": (request) => (calls[request.params.name] ?? (() => text(request.params.name)))(request.params.arguments, request),
  "notifications/initialized": () => undefined,
  "notifications/cancelled": ({ params }) => void cancelled.push(params.requestId),
};

console.log("Unruly server ready!");
console.log(JSON.stringify({ level: "info", id: 1, msg: "a log line" }));
process.stdout.write("\x1b[32m");
createInterface({ input: process.stdin }).on("line", (line) => {
  const request = JSON.parse(line);
  // Like some older servers, it does not survive a method that it does not know.
  const result = methods[request.method](request);
  if (result) send({ result, id: request.id });
});
// Nor does it end with its input.
setInterval(() => undefined, 1000);
