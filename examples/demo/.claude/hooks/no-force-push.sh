#!/bin/sh
# Refuses `git push --force`, and lets `--force-with-lease` through.
# A pattern is enough for a demo. `hookwright add guard` parses the command.

# The event arrives on stdin as one line of JSON.
command=$(sed -nE 's/.*"command":"(([^"\\]|\\.)*)".*/\1/p')

if printf '%s\n' "$command" | grep -Eq 'git +push( [^;&|]*)? (--force|-f)($|[ ;&|\\])'; then
  echo "Force pushes are not allowed. Use --force-with-lease." >&2
  exit 2
fi
