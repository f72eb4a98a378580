# shellcheck shell=bash
# Usage: complete.bash USR PREFIX TYPED
# Prints what bash offers after TYPED, with airgauge installed in PREFIX.
PATH=$2/bin:$PATH
read -ra COMP_WORDS <<<"$3"
COMP_LINE=$3 COMP_POINT=${#3} COMP_CWORD=1
# shellcheck source=/dev/null
. "$1/share/bash-completion/bash_completion"
# shellcheck source=/dev/null
. "$2/share/bash-completion/completions/${COMP_WORDS[0]}"
"__start_${COMP_WORDS[0]}"
echo "${COMPREPLY[@]}"
