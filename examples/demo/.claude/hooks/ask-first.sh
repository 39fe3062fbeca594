#!/bin/sh
# Asks the user. The `if` in settings.json chooses the files that this applies to.

cat <<'REPLY'
{
  "hookSpecificOutput": {
    "hookEventName": "PreToolUse",
    "permissionDecision": "ask",
    "permissionDecisionReason": "This migration may already have been applied."
  }
}
REPLY
