# shellcheck shell=bash
# Completion for attnsim. The program names the candidates.
_attnsim() {
  local line=${COMP_LINE:0:COMP_POINT} candidate
  COMPREPLY=()
  while IFS= read -r candidate; do
    # Bash takes what follows "=" for a word of its own.
    [[ -z ${ZSH_VERSION:-} && ${line##* } == *=* && $COMP_WORDBREAKS == *=* ]] && candidate=${candidate#*=}
    COMPREPLY+=("$candidate")
  done < <("${COMP_WORDS[0]}" completion --line="$line" 2>/dev/null)
  # Where keys are offered, a scenario file may stand too.
  if [[ ${COMPREPLY[0]:-} == *= ]]; then
    while IFS= read -r candidate; do
      [[ -d $candidate ]] && COMPREPLY+=("$candidate/")
      [[ $candidate == *.yaml || $candidate == *.yml ]] && COMPREPLY+=("$candidate")
    done < <(compgen -f -- "${line##* }")
  fi
  [[ ${COMPREPLY[0]:-} == *[=/] ]] && compopt -o nospace 2>/dev/null
  return 0
}
complete -o default -F _attnsim attnsim
