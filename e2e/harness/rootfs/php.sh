#!/bin/sh
# Writes to stdout a root filesystem laid out like php:8.2-fpm, from Debian 12's packages.
# They are unpacked and not installed, which takes seconds and needs no root.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
umask 022

# Against an empty status file, apt names every dependency. Some only serve a whole system.
: >status
apt-get --simulate --no-install-recommends -o Dir::State::status="$work/status" -o Dir::Cache::pkgcache= install \
	php8.2-fpm php8.2-cli bash dash coreutils findutils grep sed mawk tar gzip util-linux ncurses-base libc-bin |
	awk '$1 == "Inst" && $2 !~ /^(procps|psmisc|systemd|perl|dpkg|debconf|ucf)/ { print $2 }' >packages
xargs apt-get download -qq <packages >&2
mkdir root
for package in *.deb; do dpkg-deb --extract "$package" root; done

cd root
chmod 755 .
rm -rf usr/share/doc usr/share/man usr/share/locale usr/share/info
mkdir -p root run var/www/html usr/local/bin usr/local/sbin usr/local/etc/php-fpm.d etc/php/8.2/cli/conf.d etc/php/8.2/fpm/conf.d
mkdir -p tmp && chmod 1777 tmp
ln -sf dash bin/sh
ln -s mawk usr/bin/awk
ln -s /usr/bin/php8.2 usr/local/bin/php
ln -s /usr/sbin/php-fpm8.2 usr/local/sbin/php-fpm
printf '%s\n' root:x:0:0::/root:/bin/bash www-data:x:33:33::/var/www:/usr/sbin/nologin nobody:x:65534:65534::/nonexistent:/usr/sbin/nologin >etc/passwd
printf '%s\n' root:x:0: www-data:x:33: nogroup:x:65534: >etc/group
printf 'extension=%s\n' ctype iconv phar posix readline tokenizer | tee etc/php/8.2/cli/conf.d/extensions.ini >etc/php/8.2/fpm/conf.d/extensions.ini

cat >usr/local/etc/php-fpm.conf <<'CONF'
[global]
error_log = /proc/self/fd/2
daemonize = no
include = /usr/local/etc/php-fpm.d/*.conf
CONF
ln -sf /usr/local/etc/php-fpm.conf etc/php/8.2/fpm/php-fpm.conf
cat >usr/local/etc/php-fpm.d/www.conf <<'CONF'
[www]
user = www-data
group = www-data
listen = 9000
clear_env = no
pm = dynamic
pm.max_children = 5
pm.start_servers = 2
pm.min_spare_servers = 1
pm.max_spare_servers = 3
CONF

tar --create --file ../root.tar --owner 0 --group 0 --exclude ./var/www/html .
tar --append --file ../root.tar --owner 33 --group 33 --numeric-owner ./var/www/html
cat ../root.tar
