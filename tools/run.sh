#!/bin/sh
# run.sh BUILD DATA LISTEN: starts the daemon, and prints how to get a first score from it.
set -eu

"$1/oncoriskd" --data "$2" --listen "$3" &
daemon=$!
trap 'kill "$daemon" 2>/dev/null; wait "$daemon"; exit' INT TERM
until sleep 0.1 && kill -0 "$daemon" 2>/dev/null && curl -fs --noproxy '*' -o /dev/null "http://$3/readyz"; do
    kill -0 "$daemon" 2>/dev/null || exit 1
done
cat <<EOF

oncorisk is running at http://$3/ and stops with Ctrl-C. Your key is in $2/admin.key.
Score a patient:

curl http://$3/v1/models/lccm/score -H "Authorization: Bearer \$(cat '$(realpath "$2")/admin.key')" --json '{"inputs": {"years_quit": 3, "vessel_count": 9, "nodule_count": 2}}'

EOF
wait "$daemon"
