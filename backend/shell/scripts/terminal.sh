# shellcheck shell=sh
# Runs one command of a session on a terminal. Argument: the command's tag.
__mcp_mark "$1"
set --
__mcp_command=$MCPOPS_COMMAND
eval "$MCPOPS_EXPORTS" 2>/dev/null
unset MCPOPS_COMMAND MCPOPS_EXPORTS
# The reader is a model: it wants no redrawing, and cannot work a pager.
export TERM=dumb PAGER=cat
eval "$__mcp_command"
