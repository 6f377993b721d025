#!/bin/sh
# Usage: embed.sh NAME FILE...
# Prints the C definition of a string that holds the files. Scripts are modules, listed so that each
# follows those it imports; without their imports and exports they make one plain script.
set -eu

name=$1
shift
text=$(sed -e '/^import /{' -e ':more' -e '/;$/!{' -e N -e 'b more' -e '}' -e d -e '}' \
    -e 's/^export //' "$@")
echo "const char ${name}[] = {"
printf '%s\n' "$text" | od -An -v -tx1 | sed "s/ \(..\)/'\\\\x\1',/g"
echo "0};"
