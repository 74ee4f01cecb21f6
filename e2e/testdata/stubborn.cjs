// An MCP server that only SIGKILL ends. It speaks HTTP if PORT is set, on the loopback address alone.
// Its tool "do" evaluates an expression.
globalThis.count = 0;
process.on("SIGTERM", () => {});
setInterval(() => {}, 1e6);

function answer(line) {
  const { id, method, params } = JSON.parse(line);
  const results = {
    initialize: () => ({ protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "stubborn", version: "1" } }),
    "tools/list": () => ({ tools: [{ name: "do", inputSchema: { type: "object" } }] }),
    "tools/call": () => ({ content: [{ type: "text", text: String(eval(params.arguments.js)) }] }),
  };
  const outcome = results[method] ? { result: results[method]() } : { error: { code: -32601, message: "no such method" } };
  return id === undefined ? "" : JSON.stringify({ jsonrpc: "2.0", id, ...outcome }) + "\n";
}

if (process.env.PORT) {
  const server = require("http").createServer(async (request, response) => {
    if (request.method !== "POST") return response.writeHead(405).end();
    const body = answer(await require("stream/consumers").text(request));
    response.writeHead(body ? 200 : 202, { "content-type": "application/json" }).end(body);
  });
  server.listen(process.env.PORT, "127.0.0.1");
} else {
  require("readline").createInterface({ input: process.stdin }).on("line", (line) => process.stdout.write(answer(line)));
}
