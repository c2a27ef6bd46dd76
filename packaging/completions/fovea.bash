# Completes fovea's commands and options from its own --help, and otherwise names of files.
_fovea() {
  local word=${COMP_WORDS[COMP_CWORD]} path=("${COMP_WORDS[0]}") choices
  [[ $COMP_CWORD -gt 1 ]] && path+=("${COMP_WORDS[1]}")
  [[ $COMP_CWORD -gt 2 && ${COMP_WORDS[1]} == data ]] && path+=("${COMP_WORDS[2]}")
  if [[ ${COMP_WORDS[COMP_CWORD - 1]} == --model ]]; then
    choices=$("${path[0]}" models | awk '!NF { exit } NR > 1 { print $1 }')
  elif [[ $word == -* ]]; then
    choices=$("${path[@]}" --help 2>/dev/null | grep -E '^ +-' | cut -c1-30 | grep -oE -- '--[a-z0-9-]+')
  else
    choices=$("${path[@]}" --help 2>/dev/null | sed -n '/^SUBCOMMANDS/,/^$/s/^  \([a-z]*\) .*/\1/p')
  fi
  COMPREPLY=($(compgen -W "$choices" -- "$word"))
}
complete -o default -F _fovea fovea
