#!/usr/bin/env bash
# Installs the .deb in a Debian root without Python, checks it as an ordinary user, and removes it.
# As root: debootstrap --variant=minbase bookworm ROOT && check.sh ROOT DEB
set -euo pipefail
root=$1
inside() { chroot "$root" /usr/bin/env -i PATH=/usr/sbin:/usr/bin DEBIAN_FRONTEND=noninteractive "$@"; }
as_user() { inside su tester -c "cd /usr && $1"; }

cp "$2" "$root/tmp/varsieve.deb"
mount -t proc proc "$root/proc"
mount -t tmpfs tmpfs "$root/dev/shm"
trap 'umount "$root/proc" "$root/dev/shm"' EXIT
inside apt-get update -qq
inside apt-get install -qq --no-install-recommends /tmp/varsieve.deb >/dev/null
test ! -e "$root/usr/bin/python3"
inside id tester &>/dev/null || inside useradd --create-home tester
as_user "rm -rf ~/.cache"

echo "The first start:"
as_user "varsieve --self-check"
echo "The second start compiles nothing:"
as_user "varsieve --self-check" | grep "Kernels compiled: 0"
echo "A damaged cache mends itself:"
as_user "truncate --size 200 ~/.cache/VarSieve/kernels/*/*.nbc"
as_user "varsieve --self-check" | grep "Kernels compiled: [1-9]"
as_user "varsieve --self-check" | grep "Kernels compiled: 0"

inside apt-get purge -qq varsieve >/dev/null
test -z "$(inside find /opt /usr /etc -iname '*varsieve*')"
echo "Removed cleanly."
