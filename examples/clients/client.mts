import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

type Message = { id?: number; result: { decision: string; to_model: string[] } };

const server = spawn("hookwright", ["serve", "--trust"], { stdio: ["pipe", "pipe", "inherit"] });
const params = {
  hook_event_name: "PreToolUse",
  session_id: "example",
  cwd: process.cwd(),
  tool_name: "Bash",
  tool_input: { command: "git push --force" },
};
server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "fire", params })}\n`);
for await (const line of createInterface({ input: server.stdout })) {
  const message: Message = JSON.parse(line);
  if (message.id === 1) {
    console.log(message.result.decision, ...message.result.to_model);
    server.stdin.end();
  }
}
