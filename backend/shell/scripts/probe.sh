# shellcheck shell=sh
# Says what exists in a container, and changes nothing.
# Arguments: a shell, a user, a folder (each may be empty), then candidates for the default folder.
# Prints a line each: the shell's path, the user, the default folder, the folder. Then the .env files.
shell=$1 user=$2 wanted=$3
shift 3

[ -n "$shell" ] || { [ -x /bin/bash ] && shell=/bin/bash; } || shell='sh'
# Not command -v, which also answers for builtins and for BusyBox's own programs.
case $shell in
*/*) ;;
*)
	IFS=:
	for dir in $PATH; do
		[ -x "$dir/$shell" ] && shell=$dir/$shell && break
	done
	;;
esac
[ -f "$shell" ] && [ -x "$shell" ] || shell=
printf '%s\n' "$shell"

known=
case ${user%%:*} in
*[!0-9]*)
	[ -r /etc/passwd ] && while IFS=: read -r name _ || [ -n "$name" ]; do
		[ "$name" = "${user%%:*}" ] && known=$user
	done </etc/passwd
	;;
*) known=$user ;;
esac
printf '%s\n' "$known"

for app; do
	[ -d "$app" ] && break
done
case $wanted in
/*) dir=$wanted ;;
*) dir=${app%/}/$wanted ;;
esac
[ -d "$dir" ] || dir=
printf '%s\n' "$app" "$dir"

__mcp_env_files "$app" "${dir%/}"
exit 0
