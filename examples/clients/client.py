import json
import os
import subprocess

command = ["hookwright", "serve", "--trust"]
with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
    assert server.stdin and server.stdout
    event: dict[str, object] = {
        "hook_event_name": "PreToolUse",
        "session_id": "example",
        "cwd": os.getcwd(),
        "tool_name": "Bash",
        "tool_input": {"command": "git push --force"},
    }
    request: dict[str, object] = {"jsonrpc": "2.0", "id": 1, "method": "fire", "params": event}
    print(json.dumps(request), file=server.stdin, flush=True)
    response = next(it for it in map(json.loads, server.stdout) if it.get("id") == 1)
    print(response["result"]["decision"], *response["result"]["to_model"])
