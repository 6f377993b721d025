#!/bin/busybox sh
# shellcheck shell=dash
# The only process of an emulated machine. Each line of /jobs is a folder's name, a setting and a
# command. Runs them with the library, and writes what they left to the console as an archive.
/bin/busybox --install -s /bin
mount -t proc none /proc
mount -t devtmpfs none /dev
library=$(cat /library)

# try WORD...
try() {
    timeout -s KILL 60 env "$@" 2>&1 </dev/null
    echo "status $?"
}

while read -r name setting command; do
    mkdir -p "/results/$name" && cd "/results/$name" || exit
    try LD_PRELOAD="$library" CPUPROFILE=out.prof "$setting" "$command" >output
    if ! grep -qx 'status 0' output; then
        echo "without the library: $(try "$command")" >>output
    fi
done </jobs

cd /results && tar -cz ./*/output ./*/out.prof 2>/dev/null | uuencode -m results
poweroff -f
