# shellcheck shell=sh
# Signals a session's processes, which Docker cannot do. When its input ends, for whatever reason,
# it ends them all. Argument: the session's tag. It prints its pid, and then a line for each order.
session=$1
trap '' HUP INT PIPE TERM
# File 9 is open for as long as new processes may start: see __mcp_enlist.
exec 2>/dev/null 9</dev/null

# Sets found to the processes whose tag starts with $1.
tagged() {
	found=' '
	if command -v grep >/dev/null; then
		# Far faster than a shell, which reads a byte at a time.
		files=$(grep -ls "^Max file locks  *$1" /proc/[0-9]*/limits)
	else
		files=
		for file in /proc/[0-9]*/limits; do
			while read -r _ _ name soft _; do
				case $name:$soft in "locks:$1"*) files="$files $file" ;; esac
			done <"$file"
		done
	fi
	for file in $files; do
		file=${file%/limits}
		found="$found${file#/proc/} "
	done
}

# Sets table to PID:PARENT:SESSION for each living process.
survey() {
	table=
	for file in /proc/[0-9]*/stat; do
		read -r stat <"$file" || continue
		# shellcheck disable=SC2086 # The fields after the name are plain words.
		set -- ${stat##*) }
		[ "$1" = Z ] || table="$table ${stat%% *}:$2:$4"
	done
}

# Sets members to the processes of a command or, given the session's tag, of the session. Since su
# drops the tag, descendants count too, and for a session so does all in the same process session.
collect() {
	survey
	tagged "$1"
	ours=$found others=' ' sessions=' ' members=' ' before=
	[ "$1" = "$session" ] || { tagged "$session" && others=$found; }
	while [ "$members" != "$before" ]; do
		before=$members
		for entry in $table; do
			pid=${entry%%:*} sid=${entry##*:} parent=${entry#*:}
			case $members in *" $pid "*) continue ;; esac
			case $ours in
			*" $pid "*) [ "$1" != "$session" ] || [ "$sid" -le 1 ] || sessions="$sessions$sid " ;;
			*)
				case $others in *" $pid "*) continue ;; esac
				case $members in *" ${parent%:*} "*) ;; *)
					case $sessions in *" $sid "*) ;; *) continue ;; esac
					;;
				esac
				;;
			esac
			members="$members$pid "
		done
	done
}

# All are stopped first, so that no script sees one step die and goes on to the next.
signal() {
	for each in STOP "$1" CONT; do
		# shellcheck disable=SC2086 # A list of numbers.
		[ -z "$2" ] || kill -s "$each" $2
	done
}

# Interrupts the command with tag $2, which runs in the shell $3 (0 for none), and counts what it found.
interrupt() {
	collect "$2"
	[ "$2" = "${last-}" ] || asked=' '
	last=$2 targets='' count=0
	for pid in $members; do
		[ "$pid" != "$3" ] || continue
		count=$((count + 1))
		# A second TERM makes many programs give up their cleanup.
		case $1$asked in TERM*" $pid "*) continue ;; esac
		targets="$targets $pid" asked="$asked$pid "
	done
	[ "$3" = 0 ] || kill -s USR1 "$3"
	signal "$1" "$targets"
	echo "$count"
}

# Ends every process, giving each a second to do it by itself, and counts those that are left.
sweep() {
	collect "$session"
	signal TERM "${members# }"
	tries=0
	for pid in $members; do
		while kill -0 "$pid" && read -r stat <"/proc/$pid/stat" && [ $((tries += 1)) -le 50 ]; do
			case ${stat##*) } in Z*) break ;; esac
			sleep 0.02
		done
		# One that has lost its parent by now would not be found again.
		[ "$tries" -le 50 ] || kill -s KILL "$pid"
	done
	for _ in 1 2 3 4 5; do
		[ "$members" != ' ' ] || break
		collect "$session"
		signal KILL "${members# }"
	done
	# shellcheck disable=SC2086 # A list of numbers.
	set -- $members
	count=$#
}

echo $$
count=0
while read -r order tag shell || order=; do
	case $order in
	TERM | KILL) interrupt "$order" "$tag" "$shell" ;;
	ping) echo 0 ;;
	sweep) sweep && echo "$count" ;;
	leave) count=0 && break ;;
	*) exec 9<&- && sweep && break ;;
	esac
done
for home in "/tmp/mcpops-$session" "/dev/shm/mcpops-$session"; do
	[ ! -d "$home" ] || rm -rf "$home"
done
echo "$count"
