# shellcheck shell=sh
# Changes to a new directory, $scratch, which is removed when the script exits.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit
