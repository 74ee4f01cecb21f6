# shellcheck shell=sh disable=SC2016,SC2034,SC2154 # It sees neither into text that is evaluated nor through `command read`.
# Runs a session's commands, one to a line of input.
# Arguments: the session's tag, the nonce of its first report, the folder to go on in, the app's folder,
# and "home" if HOME is ours to choose.
#
# The first process only holds the pipes, so that /proc/$$/fd leads to them whatever a command
# redirects. A subshell serves. When a command ends that subshell or is interrupted, a trap forks
# the next one, which inherits the state, and what was left of the command never runs.
__mcp_session=$1 __mcp_nonce=$2 __mcp_app=$4
__mcp_tag=0 __mcp_depth=0 __mcp_status=0 __mcp_reread='' __mcp_closed=213
# Requests spell a newline with it.
__mcp_nl='
'
[ "$5" != home ] || __mcp_home "$1"
cd "$3" 2>/dev/null || :
set --

__mcp_idle() {
	set +euvx
	trap '' USR1 TERM
	trap - EXIT
	__mcp_mark "${__mcp_session}000000"
}

# Background jobs write to the first stream at any time, so that gets only a marker, in one write.
__mcp_report() {
	{
		command printf '\001%s%s %s %s %s\n%s\n' "$__mcp_nonce" "$__mcp_tag" "$__mcp_status" "$__mcp_pid" "$__mcp_depth" "${PWD-}"
		[ -z "$__mcp_reread" ] || __mcp_env_files "$__mcp_app" "${PWD-.}"
		command printf '\000'
	} >"/proc/$$/fd/2" && command printf '\001%s\000' "$__mcp_nonce" >"/proc/$$/fd/1" || command exit
}

__mcp_next() {
	__mcp_report
	if ! IFS= command read -r __mcp_command <"/proc/$$/fd/0"; then
		# The watchdog is ending the jobs. Unless they are collected here, they may stay as zombies.
		wait
		command exit "$__mcp_closed"
	fi
	eval "$__mcp_command"
	__mcp_exited=
	exec </dev/null >"/proc/$$/fd/1" 2>&1 || command exit
	__mcp_mark "$__mcp_tag"
	trap '{ __mcp_status=$?; __mcp_idle; } 2>/dev/null; '"$__mcp_fork" EXIT
	trap '{ __mcp_status=${__mcp_exited:-130}; __mcp_idle; } 2>/dev/null; '"$__mcp_fork" USR1 TERM
	# shellcheck disable=SC3047 # Only where the shell has it.
	[ -z "$__mcp_ash" ] || trap '{ __mcp_failure=$? eval "eval \"\$__mcp_failed_${-//[!e]/}\""; } 2>/dev/null' ERR
}

# Gives $? the status of the command before.
__mcp_recall() { return "$__mcp_status"; }

__mcp_born() { IFS=' ' command read -r __mcp_pid __mcp_once </proc/self/stat; }

__mcp_died() {
	[ "$1" != "$__mcp_closed" ] || wait
	command exit "$1"
}

# The loop is text on one line, since a shell's errors name the line that ran the command, and bash's
# also name a function's source. The for loop is what a stray break or continue finds.
__mcp_after='{ __mcp_status=${__mcp_exited:-$?}; __mcp_idle; } 2>/dev/null'
__mcp_run='for __mcp_once in 1; do __mcp_recall && :; command eval "$__mcp_command"; done'
__mcp_serve="while :; do __mcp_next; $__mcp_run; $__mcp_after; done"
# Outside bash a stray return would end the shell, unless it finds a function.
[ -n "${BASH_VERSION-}" ] || __mcp_serve="__mcp_loop() { $__mcp_serve; }; while :; do __mcp_loop \"\$@\"; $__mcp_after; done"
__mcp_fork=": \$((__mcp_depth += 1)); (__mcp_born; while :; do $__mcp_serve; done); __mcp_died \$?"

__mcp_serving() {
	IFS=' ' command read -r __mcp_self __mcp_once </proc/self/stat
	[ "$__mcp_self" = "$__mcp_pid" ]
}

# BusyBox runs an EXIT trap only once, and below a trap dash gives a bare exit the wrong status.
# So in both, exit is turned into an error, which unwinds as far as `command eval`.
__mcp_exit() {
	__mcp_exited=$((${1-$?} & 255))
	__mcp_serving || command exit "$__mcp_exited"
	set +e
	: "${__mcp_unset?}"
} 2>/dev/null

# For the same reason BusyBox has set -e turned into an interrupt. A shell that is forked inside
# the ERR trap would never run it again, so the trap sends the signal as part of its last step.
# Calling a function there undoes a return that is under way, so none is called without set -e.
__mcp_resume() { :; }
# The trap picks one by name, and evaluates it.
__mcp_failed_='' __mcp_failed_e='__mcp_resume; __mcp_exited=$__mcp_failure; __mcp_serving || command exit "$__mcp_exited"
	set +e; continue $(kill -s USR1 "$__mcp_pid")'

__mcp_ash=
# shellcheck disable=SC3041,SC3044,SC3047 # Each is run only by a shell that has it.
if [ -n "${BASH_VERSION-}" ]; then
	shopt -s expand_aliases
else
	alias exit=__mcp_exit
	command trap - ERR 2>/dev/null && __mcp_ash=1 && command set -E
fi
__mcp_idle
__mcp_then=$__mcp_fork
