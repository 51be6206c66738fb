// Each script hands the line to `mesos-ts completion words`, and offers what comes back as plain text.

/** The exit code by which `completion words` asks the shell for file names. */
export const WANTS_FILES = 10;

export const SCRIPTS = {
  // COMP_WORDS is cut at each colon and equals sign, which addresses and filters are full of.
  bash: `_mesos_ts() {
  local words reply word line=\${COMP_LINE:0:COMP_POINT}
  read -ra words <<< "$line"
  [[ $line == *[[:space:]] ]] && words+=('')
  local whole=\${words[\${#words[@]}-1]}
  COMPREPLY=()
  reply=$(mesos-ts completion words -- "\${words[@]:1}" 2>/dev/null)
  if [[ $? == ${WANTS_FILES} ]]; then
    compopt -o default 2>/dev/null
    return 0
  fi
  while IFS= read -r word; do
    [[ $whole == *[:=]* ]] && word=\${word#"\${whole%"\${whole##*[:=]}"}"}
    [[ -n $word ]] && printf -v word %q "$word" && COMPREPLY+=("$word")
  done <<< "$reply"
  return 0
}
complete -F _mesos_ts mesos-ts`,

  zsh: `#compdef mesos-ts
_mesos_ts() {
  local reply
  reply=$(mesos-ts completion words -- "\${(@Q)words[2,CURRENT]}" 2>/dev/null)
  if (( $? == ${WANTS_FILES} )); then
    _files
  elif [[ -n $reply ]]; then
    compadd -- "\${(@f)reply}"
  fi
}
if [[ $funcstack[1] == _mesos-ts ]]; then
  _mesos_ts "$@"
else
  compdef _mesos_ts mesos-ts
fi`,

  fish: `function __mesos_ts_complete
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    mesos-ts completion words -- $words[2..-1] "$current" 2>/dev/null
    if test $status -eq ${WANTS_FILES}
        __fish_complete_path "$current"
    end
end
complete -c mesos-ts -f -a '(__mesos_ts_complete)'`,
};
