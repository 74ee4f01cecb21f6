# shellcheck shell=sh
# Runs one command of a session on a terminal. Arguments: the command's tag, the watchdog's pid, the folder.
__mcp_enlist "$1" "$2"
cd "$3" || exit
set --
# shellcheck disable=SC2034 # It is evaluated next.
__mcp_then=$MCPOPS_COMMAND
eval "$MCPOPS_EXPORTS" 2>/dev/null
unset MCPOPS_COMMAND MCPOPS_EXPORTS
# The reader is a model: it wants no redrawing, and cannot work a pager.
export TERM=dumb PAGER=cat
