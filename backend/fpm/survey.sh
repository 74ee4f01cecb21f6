#!/bin/sh
# Prints FPM's processes and, given "sockets", the kernel's socket tables. It needs no ps.

# Where processes are shared, those of another container have another root.
read -r _ _ device folder _ </proc/self/mountinfo
ours="$device $folder"

# Any process may end while it is read.
for process in /proc/[0-9]*; do
	title='' device=''
	read -r title <"$process/cmdline"
	case $title in "php-fpm: "*) ;; *) continue ;; esac
	read -r _ _ device folder _ <"$process/mountinfo"
	[ "$device $folder" = "$ours" ] || continue

	printf 'Process: %s %s\n' "${process#/proc/}" "$title"
	grep -E '^(PPid|Uid|Gid|VmRSS|RssAnon):' "$process/status"
	# Only the master's own user can see its files.
	# shellcheck disable=SC2010 # The names are numbers; it is their targets that count.
	case $title in "php-fpm: master"*) ls -l "$process/fd" | grep -o 'socket:.*' ;; esac
done 2>/dev/null

[ "${1-}" = sockets ] || exit 0
# A busy pool leaves thousands of connections in state 06, TIME_WAIT.
grep -hv ' 06 ' /proc/net/tcp /proc/net/tcp6 2>/dev/null
echo Unix:
cat /proc/net/unix
