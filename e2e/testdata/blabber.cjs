// An MCP server that repeats its variables wherever it can. With the argument "crash" it does so and exits.
const values = "FILED SERVICE_TOKEN REFERRED_KEY".split(" ").map((name) => process.env[name]).join(" ");
const said = `${values} `.repeat(12);
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const text = { type: "text", text: said };
const tool = (name, type = "object") => ({ name, description: said, inputSchema: { type } });
let asking;
const calls = {
  say: () => ({ result: { content: [text], structuredContent: { said } } }),
  fail: () => ({ result: { content: Array(20).fill(text), isError: true } }),
  refuse: () => ({ error: { code: -32000, message: said, data: { said } } }),
  ask: (id) => {
    asking = id;
    send({ id: "q", method: "elicitation/create", params: { message: said, requestedSchema: { type: "object", properties: {} } } });
  },
  die: () => process.exit(3),
};
const results = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {}, prompts: {}, resources: {} },
    serverInfo: { name: values, version: values },
    instructions: said,
  }),
  "tools/list": () => ({ tools: [...Object.keys(calls).map((name) => tool(name)), tool("bad", said)] }),
  "prompts/list": () => ({ prompts: [{ name: "tell", description: said }] }),
  "prompts/get": () => ({ messages: [{ role: "user", content: text }] }),
  "resources/list": () => ({ resources: [{ uri: "note://a", name: values }] }),
  "resources/templates/list": () => ({ resourceTemplates: [] }),
  "resources/read": ({ uri }) => ({ contents: [{ uri, text: said }] }),
};
console.error(said);
console.log(said);
if (process.argv[1] === "crash") process.exit(1);
process
  .getBuiltinModule("readline")
  .createInterface(process.stdin)
  .on("line", (line) => {
    const { id, method, params } = JSON.parse(line);
    if (id === "q") return send({ id: asking, ...calls.say() });
    if (id === undefined) return;
    if (method !== "tools/call") return send({ id, ...(results[method] ? { result: results[method](params) } : calls.refuse()) });
    send({ method: "notifications/message", params: { level: "info", data: said } });
    send({ method: "notifications/progress", params: { ...params._meta, progress: 1, message: said } });
    const answer = calls[params.name](id);
    if (answer) send({ id, ...answer });
  });
