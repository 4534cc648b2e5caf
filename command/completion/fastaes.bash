# Completion of fastaes for bash-completion. generate.pl fills in the tables.

# Prints where the command line starts in `fastaes run [OPTION...] COMMAND...`, if it has started.
# COMP_WORDS has `--option=value` as three words.
_fastaes_command_start() {
    local i word
    for ((i = 2; i <= COMP_CWORD; i++)); do
        word=${COMP_WORDS[i]}
        if [[ $word != -* ]]; then
            echo "$i"
            return
        elif [[ $word == -- ]] && ((i < COMP_CWORD)); then
            echo $((i + 1))
            return
        elif [[ ${values[$command $word]-} ]]; then
            [[ ${COMP_WORDS[i + 1]-} == = ]] && ((i++))
            ((i++))
        fi
    done
}

_fastaes() {
    local cur prev words cword split start
    _init_completion -s || return

    local -A options=(
@options@
    )
    local -A values=(
@values@
    )
    local -A operands=(
@operands@
    )
    local command=${words[1]}

    if ((cword == 1)); then
        mapfile -t COMPREPLY < <(compgen -W "${!options[*]} --help --version" -- "$cur")
        return
    fi
    [[ ${operands[$command]-} == command ]] && start=$(_fastaes_command_start)
    if [[ ${start-} ]]; then
        _command_offset "$start"
        return
    fi
    case ${values[$command $prev]-} in
    FILE) _filedir ;;
    UNIT)
        mapfile -t COMPREPLY < <(systemctl list-unit-files --type=service --no-legend 2>/dev/null |
            awk -v start="$cur" 'index($1, start) == 1 || start == "" { print $1 }')
        ;;
    '')
        if [[ $cur != -* && ${operands[$command]-} == pid ]]; then
            _pids
        else
            mapfile -t COMPREPLY < <(compgen -W "${options[$command]-}" -- "$cur")
        fi
        ;;
    esac
}

complete -F _fastaes fastaes
