#!/bin/sh
# Writes to stdout a root filesystem made of this machine's static busybox.
set -eu
busybox=$(command -v busybox)
if ldd "$busybox" >/dev/null 2>&1; then
	echo "$busybox is not static: install busybox-static" >&2
	exit 1
fi

root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
cd "$root"
umask 022
chmod 755 .
mkdir bin etc root
mkdir -m 1777 tmp
cp "$busybox" bin/busybox
for applet in $("$busybox" --list); do
	[ "$applet" = busybox ] || ln -s busybox "bin/$applet"
done
printf '%s\n' root:x:0:0::/root:/bin/sh www-data:x:33:33::/var/www:/bin/false nobody:x:65534:65534::/:/bin/false >etc/passwd
printf '%s\n' root:x:0: www-data:x:33: nobody:x:65534: >etc/group
tar --create --owner 0 --group 0 .
