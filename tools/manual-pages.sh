#!/bin/sh
# manual-pages.sh BUILD FOLDER: makes a page from each --help, so that the two cannot differ.
set -eu

PATH=$(realpath "$1"):$PATH
folder=$2
version=$(oncorisk --version | cut -d' ' -f2)
rm -rf "$folder"
mkdir -p "$folder"

page() {
    name=$(echo "$1" | tr ' ' -)
    help2man --no-info --name "$2" --manual oncorisk --source "oncorisk $version" \
        --version-string "$version" --help-option "$(echo "$1 --help" | cut -d' ' -f2-)" \
        "${1%% *}" | sed "s/^\.TH [^ ]*/.TH $name/; s/^${1%% *} \\\\- /$name \\\\- /" >"$folder/$name.1"
}

page oncoriskd "serve cancer-risk models over HTTP"
page oncorisk "score, train, validate and administer cancer-risk models"
oncorisk --help | sed -n 's/^  \([a-z].*[a-z]\)   */\1:/p' | while IFS=: read -r command summary; do
    page "oncorisk $command" "$summary"
done
