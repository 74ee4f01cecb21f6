#!/bin/sh
# Writes to stdout a root filesystem laid out like node:20-slim, from this machine's node, npm and static busybox.
set -eu
node=$(readlink -f "$(command -v node)")
npm=$(dirname "$(dirname "$(readlink -f "$(command -v npm)")")")
busybox=$(command -v busybox)

root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
cd "$root"
umask 022
chmod 755 .
mkdir -p bin etc root home/node usr/bin usr/local/bin usr/local/lib/node_modules
mkdir -m 1777 tmp
cp "$busybox" bin/busybox
for applet in $("$busybox" --list); do
	case $applet in
	busybox | nc | wget | ps) ;; # The real image has none of these.
	*) ln -s busybox "bin/$applet" ;;
	esac
done
ln -s /bin/busybox usr/bin/env

cp "$node" usr/local/bin/node
ldd "$node" | grep -o '/[^ ]*' | xargs cp --dereference --parents --target-directory .
cp -RL "$npm" usr/local/lib/node_modules/npm
ln -s ../lib/node_modules/npm/bin/npm-cli.js usr/local/bin/npm
ln -s ../lib/node_modules/npm/bin/npx-cli.js usr/local/bin/npx
printf '%s\n' root:x:0:0::/root:/bin/sh node:x:1000:1000::/home/node:/bin/sh >etc/passwd
printf '%s\n' root:x:0: node:x:1000: >etc/group

tar --create --owner 0 --group 0 --exclude ./home/node . >"$root.tar"
tar --append --file "$root.tar" --owner 1000 --group 1000 --numeric-owner ./home/node
cat "$root.tar"
rm "$root.tar"
