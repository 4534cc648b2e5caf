#compdef fastaes

# Completion of fastaes for zsh. generate.pl fills in the commands and their options.

# The usual _pids has only the processes of this terminal.
_fastaes_processes() {
    compadd "$@" -- /proc/<->(N:t)
}

_fastaes_units() {
    compadd "$@" -- ${${(f)"$(systemctl list-unit-files --type=service --no-legend 2>/dev/null)"}%% *}
}

local curcontext=$curcontext state line
local -a subcommands=(
@commands@
)

_arguments -C '(- *)--help[list the commands]' '(- *)--version[print the version]' \
    '(-)1: :{_describe command subcommands}' '(-)*:: :->arguments' && return
[[ $state == arguments ]] || return

curcontext=${curcontext%:*:*}:fastaes-$words[1]:
case $words[1] in
@cases@
esac
