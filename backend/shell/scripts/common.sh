# shellcheck shell=sh
# Comes before each of the other scripts. A user's commands share the shell with these names, hence the prefix.
unset MCPOPS_SCRIPT
# What a script leaves here is evaluated after it, as line 1.
# shellcheck disable=SC2034
__mcp_then=

# Marks this process and all that it starts. Linux does not enforce the limit on file locks, and
# unlike a variable it outlasts `env -i` and a changed process title.
# shellcheck disable=SC3045 # The letter depends on the shell.
__mcp_mark() {
	command ulimit -S -x "$1" || command ulimit -S -w "$1" || :
} 2>/dev/null

# Marks this process, and ends it if the watchdog with pid $2 has begun its last sweep. Docker starts an exec
# some time after it was asked to. As the mark comes first, either the sweep finds it or this check fails.
__mcp_enlist() {
	__mcp_mark "$1"
	[ -h "/proc/$2/fd/9" ] || { echo "$0: it was given up before it started" && exit 126; }
}

# Makes sure of a writable HOME. The watchdog removes one that is made here.
__mcp_home() {
	[ -d "${HOME-}" ] && [ -w "$HOME" ] && [ "$HOME" != / ] && return
	for __mcp_dir in "/tmp/mcpops-$1" "/dev/shm/mcpops-$1"; do
		if [ -d "$__mcp_dir" ] || mkdir -m 700 "$__mcp_dir"; then
			export HOME="$__mcp_dir"
			return
		fi
	done
} 2>/dev/null

# Prints the .env files of two folders, up to 1 MB of each.
__mcp_env_files() {
	[ "$1" != "$2" ] || set -- "$1" /dev/null
	for __mcp_file in "$1/.env" "$1/.env.local" "$2/.env" "$2/.env.local"; do
		[ -f "$__mcp_file" ] || continue
		__mcp_size=0
		while { IFS= command read -r __mcp_line || [ -n "$__mcp_line" ]; } && [ $((__mcp_size += ${#__mcp_line} + 1)) -le 1048576 ]; do
			command printf '%s\n' "$__mcp_line"
		done <"$__mcp_file"
	done
	unset __mcp_line
} 2>/dev/null
