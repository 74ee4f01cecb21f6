# shellcheck shell=sh disable=SC2154 # master.sh sets program.
# Usage: listen.sh PID ADDRESS UID GID
# Has the master's program try to listen, which its own test does not, and prints why it cannot.
# The second pool can never listen, so this FPM ends before it has a worker.
made=
case $1 in
/*)
	[ -e "$1" ] || made=$1
	[ -n "$made" ] || [ -S "$1" ] || { echo 'that exists and is no socket' && exit; }
	;;
esac

end=/dev/null/end
said=$({
	printf '[global]\nerror_log = /dev/null\nlog_level = error\n'
	# shellcheck disable=SC2016 # FPM expands it.
	printf '[%s]\nlisten = %s\nuser = %s\ngroup = %s\npm = static\npm.max_children = 1\n' trial '${ADDRESS}' "$2" "$3" end "$end" "$2" "$3"
} | ADDRESS=$1 "$program" -n -R --nodaemonize --force-stderr -y /proc/self/fd/3 3<&0 2>&1)
[ ! -S "$made" ] || rm -f "$made"
case $said in *"'$end'"*) ;; *) printf '%s\n' "${said:-FPM ended with no message}" ;; esac
