#!/bin/sh
# Runs dockerd under the folder $1 until stdin ends, then removes the folder.
# Each line on stdin restarts it.
# It has its own network, mounts and processes, so it changes nothing on the
# machine, and leaves nothing behind even when the tests are killed.
set -eu
root=$1

if [ $$ != 1 ]; then
	unshare --net --mount --pid --fork --mount-proc sh "$0" "$root" || true
	exec rm -rf "$root"
fi

mount -t tmpfs tmpfs /run
ip link set lo up
echo '{}' >"$root/daemon.json"

exec 3<&0
{
	while read -r _ <&3; do
		touch "$root/again"
		kill "$(cat "$root/pid")"
	done
	kill "$(cat "$root/pid")"
	# dockerd waits out each container's own stop timeout, however long.
	sleep 10
	kill -KILL "$(cat "$root/pid")"
} &
while
	dockerd --config-file "$root/daemon.json" --data-root "$root/data" --pidfile "$root/pid" \
		--host "unix://$root/docker.sock" --shutdown-timeout 1 </dev/null 3<&- || true
	[ -e "$root/again" ]
do
	rm "$root/again"
done
