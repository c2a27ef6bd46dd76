#compdef fovea
# Completes fovea's commands and options from its own --help, and otherwise names of files.
local -a call choices
call=($words[1])
((CURRENT > 2)) && call+=($words[2])
((CURRENT > 3)) && [[ $words[2] == data ]] && call+=($words[3])
if [[ $words[CURRENT-1] == --model ]]; then
  choices=($($call[1] models | awk '!NF { exit } NR > 1 { print $1 }'))
elif [[ $PREFIX == -* ]]; then
  choices=($($call --help 2>/dev/null | grep -E '^ +-' | cut -c1-30 | grep -oE -- '--[a-z0-9-]+'))
else
  choices=($($call --help 2>/dev/null | sed -n '/^SUBCOMMANDS/,/^$/s/^  \([a-z]*\) .*/\1/p'))
fi
compadd -a choices || _files
