# Completes kprof and kgmon. The options come from each program's own --help.

_kprof_offer() {
    mapfile -t COMPREPLY < <(compgen -W "$1" -- "${COMP_WORDS[COMP_CWORD]}")
}

_kprof() {
    local word=${COMP_WORDS[COMP_CWORD]}

    COMPREPLY=()
    case $COMP_CWORD:${COMP_WORDS[COMP_CWORD - 1]} in
    1:*) _kprof_offer "$("$1" --help | sed -n 's/^  \([a-z]*\) .*/\1/p') --help --version" ;;
    *:--format) _kprof_offer "$("$1" export --help | sed -n 's/^      \([a-z]*\) .*/\1/p')" ;;
    *:--by) _kprof_offer 'function line image process thread cpu key' ;;
    *:--measure) _kprof_offer 'time running blocked instructions cycles lock alloc offcpu runq irqoff' ;;
    *:--use) _kprof_offer 'counts trace' ;;
    *)
        [[ $word != -* ]] ||
            _kprof_offer "$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | grep -o -- '--[a-z-]*')"
        ;;
    esac
}

_kgmon() {
    COMPREPLY=()
    [[ ${COMP_WORDS[COMP_CWORD]} != -* ]] ||
        _kprof_offer "$("$1" --help | sed -n 's/^  \(-.\) .*/\1/p') --help --version"
}

complete -o default -F _kprof kprof
complete -o default -F _kgmon kgmon
