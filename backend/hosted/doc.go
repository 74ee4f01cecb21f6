// Package hosted is the client of other MCP servers, in containers or at URLs. It keeps their lists,
// starts them when they are first needed, and relays calls as the JSON that they are.
//
// A [Hub] has a server for each definition, and a session for each run of one. A session speaks MCP
// through a client, which speaks JSON-RPC through a conn, over one of three transports.
//
// The SDK gives this package its types, but not its client or transports. The client decodes results and
// so drops fields that it does not know, and it opens with server/discover, on which older servers exit
// or hang. The transports end a whole connection at one message that is too large or is not JSON,
// and do not say which call a server's question belongs to.
package hosted
