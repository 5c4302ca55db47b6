#!/bin/sh
# run.sh BUILD DATA LISTEN: starts the daemon, and prints how to get a first score from it.
set -eu

data=$(realpath -m "$2")
scratch=$(mktemp -d)
daemon='' url='' run_key_id=''

# The key goes through a pipe, since anyone on the machine can read a command line.
as_admin() {
    sed 's/^/Authorization: Bearer /' "$data/admin.key" | curl -fs --noproxy '*' -m 10 -H @- "$@"
}

finish() {
    trap '' INT TERM HUP
    [ -z "$run_key_id" ] || as_admin -o /dev/null -X DELETE "$url/v1/keys/$run_key_id" ||
        echo "Key $run_key_id, in the console's address, could not be revoked. Revoke it under Keys." >&2
    kill "$daemon" 2>/dev/null || true
    wait
    rm -rf "$scratch"
}
trap finish EXIT
trap 'exit 0' INT TERM HUP

# In a session of its own, Ctrl-C does not stop the daemon before it has revoked the run's key.
mkfifo "$scratch/log"
setsid setpriv --pdeathsig TERM "$1/oncoriskd" --data "$2" --listen "$3" 2>"$scratch/log" &
daemon=$!
exec 3<"$scratch/log"
while [ -z "$url" ] && IFS= read -r line <&3; do
    printf '%s\n' "$line" >&2
    url=$(printf '%s' "$line" | jq -Rr 'fromjson? | select(.event == "ready").url')
done
[ -n "$url" ] || exit 1
cat <&3 >&2 &

# The address signs in with a key that lasts as long as this run. Output that is not a terminal may
# be a log, so it gets the address of a private page that leads there instead.
address=$url/
if made=$(as_admin "$url/v1/keys" --json '{"client": "admin", "roles": ["score", "audit", "admin"]}'); then
    run_key_id=$(printf '%s' "$made" | jq .id)
    address="$url/#key=$(printf '%s' "$made" | jq -r .key)"
    if [ ! -t 1 ]; then
        printf '<!doctype html><meta http-equiv="refresh" content="0; url=%s">\n' "$address" \
            >"$scratch/console.html"
        address=file://$scratch/console.html
    fi
fi

cat <<EOF

Open the console:

    $address

Or score a patient from a shell:

curl $url/v1/models/lccm/score -H "Authorization: Bearer \$(cat '$data/admin.key')" --json '{"inputs": {"years_quit": 3, "vessel_count": 9, "nodule_count": 2}}'

oncorisk is running at $url/ and stops with Ctrl-C. Your key is in $2/admin.key.

EOF
wait "$daemon"
