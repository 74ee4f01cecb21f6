# shellcheck shell=sh disable=SC2154 # master.sh sets program.
# Usage: config.sh PID FILE OPTION...
# Has the program of the master PID test its configuration, and prints its version, its
# complaints and the settings that size the pools. The other settings hold secrets, and stay here.
file=$1
shift

"$program" -n -v 2>/dev/null | grep '^PHP '
# Without these two options, the test would write to FPM's log, settings and all.
set -- "$program" --nodaemonize --force-stderr "$@"
if ! complaints=$("$@" -t -y "$file" 2>&1); then
	printf '%s\n' "$complaints" | while IFS= read -r line; do printf 'message %s\n' "${line#\[*\] }"; done
	exit 0
fi
echo passed

# The settings are logged as notices, which the file's own log_level may silence. FPM closes its input, hence 3.
tab=$(printf '\t')
{
	cat "$file"
	printf '\n[global]\nlog_level = notice\n'
} | "$@" -tt -y /proc/self/fd/3 3<&0 2>&1 | while IFS= read -r line; do
	case $line in *"] NOTICE: "*) line=${line#*"] NOTICE: "} ;; *) continue ;; esac
	case $line in
	"["*"]") printf 'section %s\n' "$line" ;;
	"${tab}pid = /"*)
		pid=${line#*= }
		[ -w "$pid" ] || { [ ! -e "$pid" ] && [ -d "${pid%/*}/" ] && [ -w "${pid%/*}/" ]; } || printf 'unwritable %s\n' "$pid"
		;;
	"${tab}listen = "* | "${tab}user = "* | "${tab}pm = "* | "${tab}pm.max_children = "*) printf 'setting %s\n' "${line#?}" ;;
	esac
done
