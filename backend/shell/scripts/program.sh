# shellcheck shell=sh
# Becomes a program that the watchdog can find, and whose two streams keep their order.
# Arguments: the tag, "home" if HOME is ours to choose, then the program and its arguments.
[ "$2" != home ] || __mcp_home "$1"
__mcp_mark "${1}000001"
shift 2
exec "$@" 2>&1
