# shellcheck shell=bash
# Completion for oncorisk and oncoriskd. It reads their --help, so it knows every command and option.

_oncorisk() {
    local program=$1 word=$2 typed=${COMP_WORDS[*]:1:COMP_CWORD-1} name command='' choices=''
    while read -r name; do
        if [[ "$typed " == "$name "* ]]; then
            command=$name
        elif [[ $name == "${typed:+$typed }"* ]]; then
            name=${name#"${typed:+$typed }"}
            choices+=" ${name%% *}"
        fi
    done < <("$program" --help | sed -n 's/^  \([a-z].*[a-z]\)   *.*/\1/p')
    if [[ $word == -* ]]; then
        # shellcheck disable=SC2086 # a command may be two words
        choices=$("$program" $command --help | sed -n 's/^  ....\(--[a-z0-9-]*\).*/\1/p')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word" | sort -u)
}

complete -o default -F _oncorisk oncorisk oncoriskd
