// Each script only passes on the words up to the cursor, so it never goes out of date. `team complete` answers with a
// line for each candidate: the word, a tab and a description. With no candidate, the shell completes file names.

const bash = `_team() {
  local word rest typed=("\${COMP_WORDS[@]:1:COMP_CWORD}")
  COMPREPLY=()
  while IFS=$'\\t' read -r word rest; do
    COMPREPLY+=("\${word#--*=}")
  done < <(command team complete -- "\${typed[@]}" 2>/dev/null)
}
complete -o default -F _team team`;

const zsh = `#compdef team
_team() {
  local -a found
  found=(\${(f)"$(command team complete -- "\${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#found )); then
    found=(\${found//:/\\\\:})
    found=(\${\${found%$'\\t'}/$'\\t'/:})
    _describe team found -M 'm:{a-zA-Z}={A-Za-z}'
  else
    _files
  fi
}
if [[ $funcstack[1] == _team ]]; then _team; else compdef _team team; fi`;

const fish = `function __team_complete
    set -l current (commandline -ct)
    set -l found (command team complete -- (commandline -opc)[2..] "$current" 2>/dev/null)
    if set -q found[1]
        printf '%s\\n' $found
    else
        __fish_complete_path "$current"
    end
end
complete -c team -f -a '(__team_complete)'`;

export const SCRIPTS = { bash, zsh, fish };
