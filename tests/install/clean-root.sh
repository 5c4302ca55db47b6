#!/usr/bin/env bash
# clean-root.sh FOLDER [PART...]: tries the last commit on a Debian 12 that holds nothing else.
# Needs root. The parts are package, image, run and test; the default is all of them.
set -euo pipefail

checkout=$(realpath "$(dirname "$0")/../..")
mkdir -p "$1"
work=$(realpath "$1")
shift
root=$work/root

# A copy of the bare system, with a fresh clone in /src.
new_root() {
    [ -e "$work/bare" ] ||
        { debootstrap --variant=minbase bookworm "$work/new" && mv "$work/new" "$work/bare"; }
    rm -rf "$root"
    cp -a "$work/bare" "$root"
    echo "127.0.0.1 localhost" >"$root/etc/hosts" # which debootstrap leaves to an installer
    git clone -q --no-hardlinks "$checkout" "$root/src"
}

container() {
    systemd-nspawn --quiet --register=no --keep-unit --console=pipe --directory="$root" "$@"
}

# npm trusts the authorities that the host does, for a network that has its own.
inside() {
    container --as-pid2 --chdir=/src --setenv=DEBIAN_FRONTEND=noninteractive \
        --bind-ro=/etc/ssl/certs/ca-certificates.crt:/authorities.crt \
        --setenv=NODE_EXTRA_CA_CERTS=/authorities.crt sh -ec "$*"
}

with_make() {
    new_root
    inside 'apt-get update -q; apt-get install -qy --no-install-recommends make'
}

# Built in one root and installed in another, so that a missing dependency shows.
part_package() {
    with_make
    inside make deb
    cp "$root"/src/build/oncorisk_*.deb "$work/oncorisk.deb"
    new_root
    cp "$work/oncorisk.deb" "$checkout/tests/install/under-systemd.sh" "$root"
    # shellcheck disable=SC2016 # expanded in the container
    inside 'apt-get update -q; apt-get satisfy -qy --no-install-recommends systemd dbus curl \
        "$(dpkg-deb --field /oncorisk.deb Depends)"'
    rm -r "$root/src"
    container --boot --private-network -- systemd.run=/under-systemd.sh
    cat "$root/under-systemd.log"
    test -e "$root/passed"
}

part_image() {
    local buildah=(buildah --root "$work/images" --runroot "$work/running" --storage-driver vfs)
    new_root
    mv "$root/src" "$root.src"
    "${buildah[@]}" from --name bare scratch
    "${buildah[@]}" add bare "$root" /
    "${buildah[@]}" commit --rm bare bare
    "${buildah[@]}" build --isolation chroot --format docker --pull-never \
        --build-arg BASE=localhost/bare --tag oncorisk "$root.src"
    local health
    health=$("${buildah[@]}" inspect --format '{{index .Docker.Config.Healthcheck.Test 1}}' oncorisk)
    "${buildah[@]}" from --name service oncorisk
    # shellcheck disable=SC2016 # expanded in the container
    "${buildah[@]}" run --isolation chroot --env ONCORISK_BEHIND_PROXY=true \
        --env ONCORISK_LISTEN=127.0.0.1:18080 --env "HEALTH=$health" service sh -ec '
        test "$(id -u)" = 10001
        if eval "$HEALTH"; then exit 1; fi
        timeout 60 oncoriskd &
        for _ in 1 2 3 4 5; do eval "$HEALTH" && break || sleep 1; done
        oncorisk models list --url "http://$ONCORISK_LISTEN" --key-file "$ONCORISK_DATA/admin.key"
        kill $! && wait $!'
    rm -rf "$work/images" "$work/running" "$root.src"
}

part_run() {
    with_make
    # shellcheck disable=SC2016 # expanded in the container
    inside 'make run LISTEN=127.0.0.1:18080 >run.log 2>&1 &
        until grep -q "^curl " run.log; do kill -0 $! || { cat run.log; exit 1; }; sleep 1; done
        eval "$(grep "^curl " run.log)" | grep "\"status\":\"scored\""'
}

part_test() {
    with_make
    inside make test
}

[ $# -gt 0 ] || set -- package image run test
for part; do
    "part_$part"
    echo "clean root: $part passed"
done
rm -rf "$root"
