# Completes fovea's commands and options from its own --help, and otherwise names of files.
function __fovea_choices
    set -l words (commandline -opc)
    set -l call $words[1..2]
    test "$words[2]" = data; and set call $words[1..3]
    if test $words[-1] = --model
        $words[1] models | awk '!NF { exit } NR > 1 { print $1 }'
    else if string match -q -- '-*' (commandline -ct)
        $call --help 2>/dev/null | grep -E '^ +-' | cut -c1-30 | grep -oE -- '--[a-z0-9-]+'
    else
        $call --help 2>/dev/null | sed -n '/^SUBCOMMANDS/,/^$/s/^  \([a-z]*\) .*/\1/p'
    end
end
complete -c fovea -a '(__fovea_choices)'
