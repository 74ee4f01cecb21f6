# shellcheck shell=sh
# Becomes a program that the watchdog can find, and whose two streams keep their order.
# Arguments: the tag, the watchdog's pid, "home" if HOME is ours to choose, then the program and its arguments.
__mcp_enlist "${1}000001" "$2"
[ "$3" != home ] || __mcp_home "$1"
shift 3
exec "$@" 2>&1
