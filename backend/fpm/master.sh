# shellcheck shell=sh
# Comes before config.sh and listen.sh. It takes their first argument, a master's pid, enters
# that master's folder and finds its program.
process=/proc/$1
shift

cd "$process/cwd" 2>/dev/null || :
program=$(readlink "$process/exe")
program=${program% (deleted)}
# Under emulation the link names the emulator.
case ${program##*/} in *php* | *fpm*) ;; *) read -r program <"$process/comm" ;; esac
