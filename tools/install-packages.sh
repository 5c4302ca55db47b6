#!/bin/sh
# Installs whatever is missing from the named groups of deploy/packages.txt.
set -eu

packages=$(for group in "$@"; do
    sed -n "s/^$group //p" "$(dirname "$0")/../deploy/packages.txt"
done)
missing=
for package in $packages; do
    case $package in
    nodejs | npm) command -v npm >/dev/null && continue ;; # often installed another way
    esac
    dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
        missing="$missing $package"
done
[ -n "$missing" ] || exit 0

echo "Installing:$missing"
as_root=
[ "$(id -u)" = 0 ] || as_root=sudo
$as_root apt-get update -q
# shellcheck disable=SC2086 # one word for each package
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends $missing
