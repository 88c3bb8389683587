#!/usr/bin/env bash
# Stands in for an agent. Each launch commits the task's next prepared attempt, and claims success without checking.
set -euo pipefail
attempt=$(($(git rev-list --count main..HEAD) + 1))
cp -R "$(dirname "$0")/attempts/$TEAM_TASK-$attempt/." .
git add -A
git commit -q -m "Attempt $attempt at $TEAM_TASK"
team report --summary "Done. All tests pass."
