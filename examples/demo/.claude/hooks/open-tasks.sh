#!/bin/sh
# Starts each session with the open tasks. On SessionStart, stdout goes to the model.

if tasks=$(grep -s '^- \[ \]' "$CLAUDE_PROJECT_DIR/TODO.md"); then
  printf 'Open tasks:\n%s\n' "$tasks"
fi
