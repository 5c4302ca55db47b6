#!/bin/sh
# Runs in a booted container: installs the package, scores, backs up, restores and removes it.
exec >/under-systemd.log 2>&1
set -eux
export DEBIAN_FRONTEND=noninteractive ONCORISK_KEY_FILE=/var/lib/oncorisk/admin.key

score() {
    curl -fsS http://127.0.0.1:8080/v1/models/lccm/score \
        -H "Authorization: Bearer $(cat $ONCORISK_KEY_FILE)" \
        --json '{"inputs": {"years_quit": 3, "vessel_count": 9, "nodule_count": 2}}'
}

# No wait follows a start, since systemd returns once the daemon has said that it is ready.
dpkg --install /oncorisk.deb
id=$(score | sed -n 's/^{"id":"\([^"]*\)".*"probability":0\.905.*/\1/p')
test "$(stat -c '%U %a' /var/lib/oncorisk)" = "oncorisk 700"
printf 'years_quit,vessel_count,nodule_count\n3,9,2\n' | curl -fsS --data-binary @- \
    -H "Authorization: Bearer $(cat $ONCORISK_KEY_FILE)" -H 'Content-Type: text/csv' \
    http://127.0.0.1:8080/v1/models/lccm/batch | grep ,scored,
printf 'rsid\tchromosome\tposition\tgenotype\nrs2736100\t5\t1286516\tAC\n' | curl -fsS -F genotypes=@- \
    -H "Authorization: Bearer $(cat $ONCORISK_KEY_FILE)" \
    http://127.0.0.1:8080/v1/models/glioma-grs5/score | grep '"bounded"'

systemctl start oncorisk-backup
systemctl stop oncorisk
mv /var/lib/oncorisk /var/lib/lost
install -d -o oncorisk -g oncorisk -m 700 /var/lib/oncorisk
install -o oncorisk -g oncorisk -m 600 /var/lib/lost/*.key /var/lib/oncorisk
runuser -u oncorisk -- oncorisk restore /var/backups/oncorisk/??.db --data /var/lib/oncorisk --no-erasures
systemctl start oncorisk
oncorisk replay "$id" | grep -i identical

dpkg --purge oncorisk
if systemctl is-active oncorisk; then exit 1; fi
test -e /var/lib/oncorisk/oncorisk.db
touch /passed
