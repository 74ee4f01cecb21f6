#!/bin/sh
# Writes to stdout what lets the Node image build the page offline: an npm cache of the page's
# packages, and the libraries that their native modules load. Run it in the repository.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cache=${XDG_CACHE_HOME:-$HOME/.cache}/mcpops-test/npm-$(cksum <ui/package-lock.json | cut -d' ' -f1)

if [ ! -d "$cache" ]; then
	cp ui/package.json ui/package-lock.json "$work"
	npm ci --prefix "$work" --cache "$work/cache" --ignore-scripts --no-audit --no-fund >&2
	mkdir -p "$(dirname "$cache")"
	mv "$work/cache" "$cache"
fi
mkdir -p "$work/root/cache" "$work/root/usr/local/etc"
ln -s "$cache" "$work/root/cache/npm"
printf '%s\n' cache=/cache/npm offline=true "registry=$(npm config get registry)" >"$work/root/usr/local/etc/npmrc"
find ui/node_modules -name '*-gnu.node' -exec ldd {} + | grep -o '[[:space:]]/[^ ]*' | sort -u |
	xargs cp --dereference --parents --target-directory "$work/root"
tar --create --dereference --owner 0 --group 0 --directory "$work/root" .
