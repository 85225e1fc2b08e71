# Runs before each script for linux-vm. Needs $python, $packages, $checkout and $results.
set -euo pipefail
here=$checkout/tests/guest
chmod 755 /root # Python may lie under it
by_serial() { realpath "$(find /dev/disk/by-id -name "*$1" | head -n 1)"; }
