# shellcheck shell=sh
# Ends the container when its input ends, which it does however the process that holds it dies.
trap '' HUP TERM
read -r _
# A server gets a moment to act on the end of its own input, and then on a signal, which the init passes on.
sleep 0.2
kill -s TERM 1
sleep 2
kill -9 -1
