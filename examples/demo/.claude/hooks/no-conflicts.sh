#!/bin/sh
# Sends the agent back to work, once, if it would stop with a merge conflict unresolved.

if grep -q '"stop_hook_active":true'; then
  exit 0
fi

cd "$CLAUDE_PROJECT_DIR" || exit 1
if files=$(grep -rl '^<<<<<<< ' migrations); then
  printf 'Resolve the merge conflicts in:\n%s\n' "$files" >&2
  exit 2
fi
