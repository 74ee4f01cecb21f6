// An MCP server that logs its argument, describes a tool with it, and shows that it has $API_TOKEN without giving it away.
const { API_TOKEN = "" } = process.env;
const note = process.argv[1];
const tool = (name, description) => ({ name, description, inputSchema: { type: "object" } });
const methods = {
  initialize: ({ protocolVersion }) => ({ protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "greeter", version: "1.0" } }),
  "tools/list": () => ({ tools: [tool("greet", note), tool("wave", "Waves")] }),
  "tools/call": () => ({ content: [{ type: "text", text: `length ${API_TOKEN.length}` }] }),
};
console.error(note);
process
  .getBuiltinModule("readline")
  .createInterface(process.stdin)
  .on("line", (line) => {
    const { id, method, params } = JSON.parse(line);
    const answer = methods[method] ? { result: methods[method](params) } : { error: { code: -32601, message: "no such method" } };
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
  });
