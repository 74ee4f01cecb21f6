# shellcheck shell=sh
# Joins stdin and stdout to a port on the loopback address, with whatever the image has.
# Arguments: the port, how often to try it, and relay.cjs. Exits with 127 if there is nothing to do it with.
has() { command -v "$1" >/dev/null; }

if has bash && has cat; then
	# shellcheck disable=SC2016 # It is for bash to expand.
	exec bash -c '
		tries=$2
		until exec 3<>"/dev/tcp/127.0.0.1/$1" || exec 3<>"/dev/tcp/::1/$1"; do
			((--tries)) || exit 1
			sleep 0.05
		done
		cat <&0 >&3 &
		cat <&3 &
		wait -n
		kill $(jobs -p)
		exit 0' relay "$1" "$2"
elif has node; then
	# The options of the server, such as a debugger's port, are not for this process.
	NODE_OPTIONS='' exec node --input-type=commonjs -e "$3" "$1" "$2"
elif has nc; then
	exec nc 127.0.0.1 "$1"
fi
exit 127
