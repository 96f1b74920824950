#!/usr/bin/env bash
# Installs silently under Wine, checks both programs and an upgrade, and uninstalls.
# With WINEPREFIX set and a display: check.sh INSTALLER [EARLIER_INSTALLER]
set -euo pipefail
# Wine would otherwise copy the shortcuts to the Linux desktop, and keep its own record of them.
export WINEDLLOVERRIDES="${WINEDLLOVERRIDES:-};winemenubuilder.exe="
user=$WINEPREFIX/drive_c/users/$(id -un)
home=$user/AppData/Local/Programs/VarSieve
# Windows programs need pipes, not files, for their output.
windows() { wine "$@" </dev/null 2>&1 | cat; }

windows "${2:-$1}" /S
touch "$home/varsieve-lib/outdated.dll" "$home/notes.txt"

echo "An upgrade changes nothing while the app runs:"
rm -rf "${logs:=$user/AppData/Local/VarSieve/Logs}"
wine "$home/VarSieveApp.exe" </dev/null >/dev/null 2>&1 &
app=$!
until [ -d "$logs" ]; do kill -0 $app; sleep 1; done
if windows "$1" /S; then exit 1; fi
test -e "$home/varsieve-lib/outdated.dll" -a -e "$home/varsieve.exe"
kill $app
wineserver -w

echo "Once it is closed, an upgrade replaces the program and keeps the user's files:"
windows "$1" /S
test ! -e "$home/varsieve-lib/outdated.dll"
rm "$home/notes.txt"

windows reg query 'HKCU\Software\Classes\VarSieve.Project\shell\open\command' | grep VarSieveApp
find "$user" -name VarSieve.lnk | grep .
windows "$home/varsieve.exe" --self-check
windows "$home/VarSieveApp.exe" --self-check
echo "Neither program makes the other compile again:"
windows "$home/varsieve.exe" --self-check | grep "Kernels compiled: 0"

windows "$home/uninstall-varsieve.exe" /S
wineserver -w
test -z "$(find "$user" -iname '*varsieve*')"
if grep -i 'varsieve' "$WINEPREFIX/user.reg"; then exit 1; fi
echo "Removed cleanly."
