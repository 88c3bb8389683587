#!/usr/bin/env bash
# Installs the team command and its skills for this user.
set -euo pipefail

usage() {
  cat <<'TEXT'
Usage: ./install.sh [--copy] [--target DIR] [--bin DIR] [--uninstall]

  --copy        install copies, which outlive this folder, in place of links to it
  --target DIR  where the skills go (default: ~/.agents/skills, and ~/.claude/skills if ~/.claude exists)
  --bin DIR     where the command goes (default: ~/.local/bin)
  --uninstall   remove what this script installed; give the same --target and --bin
TEXT
}

wrong_usage() {
  printf '%s\n\n' "$1" >&2
  usage >&2
  exit 2
}

SKILLS=(teamsmith teamsmith-init)
# Marks a copy as ours to replace or remove. It holds a checksum of the files as they were copied.
MARK=.installed-by-team

here=$(CDPATH='' cd "$(dirname "$0")" && pwd -P)
package_copy=${XDG_DATA_HOME:-$HOME/.local/share}/teamsmith-ts
bin=$HOME/.local/bin
targets=()
copy=false
uninstall=false

while [ $# -gt 0 ]; do
  case $1 in
    --copy) copy=true ;;
    --uninstall) uninstall=true ;;
    --target=* | --bin=*) set -- "${1%%=*}" "${1#*=}" "${@:2}" && continue ;;
    --target | --bin)
      [ -n "${2:-}" ] && [ "${2#--}" = "$2" ] || wrong_usage "$1 needs a folder."
      if [ "$1" = --bin ]; then bin=${2/#\~\//$HOME/}; else targets+=("${2/#\~\//$HOME/}"); fi
      shift
      ;;
    -h | --help) usage && exit 0 ;;
    *) wrong_usage "Unknown option: $1" ;;
  esac
  shift
done

if [ ${#targets[@]} -eq 0 ]; then
  targets=("$HOME/.agents/skills")
  [ ! -d "$HOME/.claude" ] || targets+=("$HOME/.claude/skills")
fi

places=("$bin/team")
for target in "${targets[@]}"; do
  for skill in "${SKILLS[@]}"; do places+=("$target/$skill"); done
done
if $copy || $uninstall; then places+=("$package_copy"); fi

checksum() {
  (cd "$1" && find . -type f ! -name "$MARK" -exec cksum {} + | LC_ALL=C sort | cksum)
}

is_there() {
  [ -e "$1" ] || [ -L "$1" ]
}

# A link into a copy of this package, or a copy that nobody has edited since.
is_ours() {
  if [ -L "$1" ]; then
    local leads_to
    leads_to=$(readlink "$1")
    case $leads_to in
      */bin/team.mjs | */skills/teamsmith | */skills/teamsmith-init)
        [ ! -e "$1" ] || grep -qs '"name": "teamsmith-ts"' "${leads_to%/*/*}/package.json"
        ;;
      *) false ;;
    esac
  else
    [ -f "$1/$MARK" ] && [ "$(cat "$1/$MARK")" = "$(checksum "$1")" ]
  fi
}

if $uninstall; then
  for place in "${places[@]}"; do
    if is_ours "$place"; then
      rm -rf "$place"
      echo "Removed $place"
    elif is_there "$place"; then
      echo "Kept $place: it was edited, or is not ours."
    fi
  done
  exit 0
fi

blocked=false
for place in "${places[@]}"; do
  if is_there "$place" && ! is_ours "$place"; then
    echo "$place is in the way: it was edited, or is not ours. Move it, or choose another folder with --target or --bin." >&2
    blocked=true
  fi
done
if ! command -v node >/dev/null; then
  echo "team needs Node 20.19 or later. See https://nodejs.org/en/download" >&2
  blocked=true
fi
if $blocked; then exit 1; fi

# A checkout must be built; a package from npm comes built.
if [ -d "$here/src" ]; then (cd "$here" && npm run -s build); fi

link() {
  mkdir -p "$(dirname "$2")"
  rm -rf "$2"
  ln -s "$1" "$2"
  echo "Linked $2"
}

# copy_into PLACE SOURCE...
copy_into() {
  local place=$1 draft=$1.team-draft
  shift
  rm -rf "$draft"
  mkdir -p "$draft"
  cp -R "$@" "$draft"
  checksum "$draft" >"$draft/$MARK"
  rm -rf "$place"
  mv "$draft" "$place"
  echo "Copied $place"
}

source=$here
if $copy; then
  copy_into "$package_copy" "$here"/{bin,dist,docs,skills,templates,install.sh,package.json,LICENSE}
  source=$package_copy
fi
link "$source/bin/team.mjs" "$bin/team"
for target in "${targets[@]}"; do
  for skill in "${SKILLS[@]}"; do
    if $copy; then copy_into "$target/$skill" "$source/skills/$skill/."; else link "$source/skills/$skill" "$target/$skill"; fi
  done
done

case :$PATH: in
  *:"$bin":*) ;;
  *) printf '\n%s is not on your PATH. Add this to your shell profile:\n  export PATH="%s:$PATH"\n' "$bin" "$bin" ;;
esac
printf '\nTry it: team demo\n'
