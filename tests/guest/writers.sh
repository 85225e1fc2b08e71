# Runs in linux-vm, twice: with Debian's own settings, and after the commands that Fenris advises.
as_owner() { ssh -n owner@localhost "$@"; }

# A service and a one-shot service write through LVM and LUKS, a script at home, and dd to SATA.
if ((BOOT == 1)); then
    head -c 32 /dev/urandom >/etc/vault.key
    cryptsetup -q luksFormat --pbkdf pbkdf2 --pbkdf-force-iterations 1000 \
        --luks2-keyslots-size 256k "$(by_serial TESTNVME0002)" /etc/vault.key
fi
cryptsetup open --key-file /etc/vault.key "$(by_serial TESTNVME0002)" vault
if ((BOOT == 1)); then
    vgcreate -q data /dev/mapper/vault
    lvcreate -q -L 400M -n srv data
    mkfs.ext4 -q -E lazy_itable_init=0,lazy_journal_init=1 /dev/data/srv
    usermod -aG disk owner
    cp "$here/steady.py" /home/owner/ingest.py
    cat >/etc/systemd/system/recorder.service <<END
[Service]
ExecStart=$python $here/steady.py /srv/recording
END
    cat >/etc/systemd/system/backup.service <<END
[Unit]
StartLimitIntervalSec=0
[Service]
Type=oneshot
ExecStart=dd if=/dev/zero of=/srv/backup bs=1M count=2 oflag=direct status=none
END
    systemctl daemon-reload
fi
vgchange -q -ay data
mount /dev/data/srv /srv

systemctl start recorder
while sleep 3; do systemctl start backup; done &
as_owner "$python ingest.py events.log" &
as_owner "$python $here/steady.py /dev/stdout |
    dd of=$(by_serial TESTSATA0001) bs=256k iflag=fullblock oflag=direct" &

look="env PYTHONPATH=$checkout $python $here/look.py"
as_owner "$look" >"$results/$BOOT-user.json"
as_owner "sudo $look" >"$results/$BOOT-root.json"

if ((BOOT == 1)); then
    advised='import json, sys; print(*json.load(sys.stdin)["commands"], sep="\n")'
    "$python" -c "$advised" <"$results/1-user.json" | ssh owner@localhost bash -e
    exit 194
fi
