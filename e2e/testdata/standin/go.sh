#!/bin/sh
# Writes to stdout what turns the busybox image into a stand-in for golang: this machine's Go, and from
# its caches the modules and compiled packages of the plugin for three systems. Run it in the repository.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$(go env GOROOT) modules=$(go env GOMODCACHE) cache=$(go env GOCACHE)

for system in linux darwin windows; do
	CGO_ENABLED=0 GOOS=$system go list -trimpath -deps -export \
		-f '{{.Export}}{{"\n"}}{{with .Module}}{{if not .Main}}{{.Dir}}{{end}}{{end}}' ./cli-plugin >>"$work/all"
done
grep . "$work/all" | sort -u >"$work/files"
# A compiled package is found through a small entry that holds its hash.
sed -n 's|.*/\([0-9a-f]\{64\}\)-d$|\1|p' "$work/files" >"$work/hashes"
grep -rlFf "$work/hashes" --include '*-a' "$cache" >>"$work/files"

tar --create --absolute-names --dereference --owner 0 --group 0 \
	--exclude '*_test.go' --exclude testdata --exclude '*.zip' --exclude "$root/src/cmd" \
	--transform "s|^$root/|usr/local/go/|;s|^$modules/|cache/modules/|;s|^$cache/|cache/build/|;s|^/||" \
	"$root/VERSION" "$root/go.env" "$root/bin" "$root/pkg" "$root/src" "$modules/cache/download" \
	/etc/ssl/certs/ca-certificates.crt --files-from "$work/files"
