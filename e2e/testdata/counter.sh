#!/bin/sh
# An MCP server for an image with no Node. Its tool counts its calls, and it ignores the end of its input.
count=0
while read -r line; do
	id=$(echo "$line" | sed -n 's/^{"jsonrpc":"2.0","id":\([^,]*\),.*/\1/p')
	case $line in
	*'"initialize"'*) answer='"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"counter","version":"1"}}' ;;
	*'"tools/list"'*) answer='"result":{"tools":[{"name":"count","description":"Counts its calls.","inputSchema":{"type":"object"}}]}' ;;
	*'"tools/call"'*)
		count=$((count + 1))
		answer='"result":{"content":[{"type":"text","text":"'$count'"}]}'
		;;
	*) answer='"error":{"code":-32601,"message":"no such method"}' ;;
	esac
	[ -z "$id" ] || echo '{"jsonrpc":"2.0","id":'"$id,$answer}"
done
exec sleep 3600
