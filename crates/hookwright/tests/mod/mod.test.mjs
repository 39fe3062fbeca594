// The mod with the real `hookwright` from the PATH, in a stand-in for Claude Code.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Client } from "./client.mjs";

const GUARD = "echo guard >>ran; if grep -q secret; then echo no >&2; exit 2; fi";

/**
 * @param {Record<string, (string | object)[]>} commands The handlers of each event.
 */
function settings(commands) {
  const handler = (/** @type {string | object} */ given) =>
    typeof given === "string" ? { type: "command", command: given } : given;
  const events = Object.entries(commands);
  return {
    hooks: Object.fromEntries(events.map(([event, all]) => [event, [{ hooks: all.map(handler) }]])),
  };
}

/** @param {import("node:test").TestContext} context */
function guarded(context) {
  const client = new Client();
  context.after(() => client.close());
  client.write("~/.claude/settings.json", settings({ PreToolUse: [GUARD] }));
  return client;
}

test("a hook runs once, in the server, and is logged", async (context) => {
  const client = guarded(context);
  await client.start();
  assert.deepEqual(await client.call("ls"), {});
  assert.deepEqual(await client.call("cat secret"), { deny: "no" });
  assert.deepEqual(client.takeRan(), ["guard", "guard"]);
  assert.equal(client.status, "1 hook active");
  assert.match(client.hookwright("log"), /block/);
});

test("a hook that the client runs is logged with its decision", async (context) => {
  const client = guarded(context);
  client.write("~/.claude/settings.json", settings({ PreCompact: ["echo busy >&2; exit 2"] }));
  await client.start();
  await client.classic({ hook_event_name: "PreCompact", trigger: "manual" });
  // The server answers in order, so the record is written by the end of a later event.
  await client.prompt();
  const record = JSON.parse(client.hookwright("log", "--json"));
  assert.equal(record.reason, "own runner: busy");
  assert.equal(record.hooks[0].decision, "block");
});

test("a project's hooks wait for approval, at SessionStart too", async (context) => {
  const client = guarded(context);
  const own = { SessionStart: ["echo start >>ran"], PreToolUse: ["echo project >>ran"] };
  client.write(".claude/settings.json", settings(own));
  client.isInteractive = true;
  await client.start();
  await client.told("/hookwright trust approves them");
  await client.call("ls");
  assert.deepEqual(client.takeRan(), ["guard"]);
  assert.equal(client.status, "1 hook active, 2 waiting (/hookwright trust)");
  await client.told("echo start");

  client.answer = "Approve";
  await client.raise("command.run", { command: "hookwright", args: "trust" }, () => ({}));
  await client.call("ls");
  await client.classic({ hook_event_name: "SessionStart", source: "clear" });
  assert.deepEqual(client.takeRan(), ["guard", "project", "start"]);
  assert.equal(client.status, "3 hooks active");
});

test("with no terminal nobody is asked, and the user's own hooks are no news", async (context) => {
  const client = guarded(context);
  client.hookwright("trust", "--yes");
  client.write("~/.claude/settings.json", settings({ Stop: ["true"] }));
  await client.start();
  assert.deepEqual(client.log, []);

  client.write(".claude/settings.json", settings({ Stop: ["false"] }));
  client.answer = "Approve";
  await client.raise("command.run", { command: "hookwright", args: "trust" }, () => ({}));
  await client.told("`hookwright trust` approves them");
});

test("a hook that the client runs is switched off and on at once", async (context) => {
  const client = guarded(context);
  const background = { type: "command", command: "echo later >>ran", async: true };
  client.write("~/.claude/settings.json", settings({ PreToolUse: [GUARD, background] }));
  await client.start();
  client.hookwright("disable", "later");
  await client.call("ls");
  assert.deepEqual(client.takeRan(), ["guard"]);
  client.hookwright("enable", "later");
  await client.call("ls");
  assert.deepEqual(client.takeRan(), ["guard", "later"]);
});

test("several long texts reach the model whole", async (context) => {
  const client = guarded(context);
  const long = ["a", "b"].map((letter) => `printf '%06000d' 0 | tr 0 ${letter}`);
  client.write("~/.claude/settings.json", settings({ UserPromptSubmit: long }));
  await client.start();
  const { additionalContext } = await client.prompt();
  assert.deepEqual(additionalContext, ["a".repeat(6000), "b".repeat(6000)]);
});

test("a killed server is started again where the client expects it", async (context) => {
  const client = guarded(context);
  await client.start();
  client.servers[0].kill("SIGKILL");
  await client.told("started again");
  assert.deepEqual(await client.call("cat secret"), { deny: "no" });
});

test("a server that hangs is ended, and lets nothing through", async (context) => {
  const client = guarded(context);
  await client.start();
  client.servers[0].kill("SIGSTOP");
  const call = client.call("cat secret");
  // Each tick of the heartbeat stands for a second of silence.
  for (let second = 0; second < 30; second++) client.tick();
  assert.match((await call).deny, /failed/);
  await client.told("it did not answer");
  assert.deepEqual(await client.call("cat secret"), { deny: "no" });
});

test("the client takes over from a server that cannot come back", async (context) => {
  const client = guarded(context);
  client.write("~/.claude/settings.json", settings({ PreToolUse: [GUARD], Stop: ["exit 2"] }));
  client.write(".claude/settings.json", settings({ PreToolUse: ["echo project >>ran"] }));
  await client.start();
  client.substitute = ["/nonexistent/hookwright"];
  client.servers[0].kill("SIGKILL");
  await client.told("Not in charge");
  assert.match((await client.classic({ hook_event_name: "Stop" })).block, /Stop again/);
  assert.deepEqual(await client.call("cat secret"), { deny: "own runner: no" });
  assert.deepEqual(client.takeRan(), ["guard"]);
});

for (const substitute of [["/nonexistent/hookwright"], ["false"], ["echo", "nonsense"]]) {
  test(`the client keeps its hooks if hookwright is ${substitute[0]}`, async (context) => {
    const client = guarded(context);
    client.substitute = substitute;
    await client.start();
    await client.told("Not in charge");
    assert.deepEqual(await client.call("cat secret"), { deny: "own runner: no" });
  });
}

test("the client keeps its hooks if its API lacks a call", async (context) => {
  const client = guarded(context);
  client.api.process.open = undefined;
  await client.start();
  await client.told("Not in charge");
  assert.deepEqual(await client.call("cat secret"), { deny: "own runner: no" });
});

test("the client gets its hooks back if it does not call the relay", async (context) => {
  const client = guarded(context);
  await client.start();
  await client.prompt();
  client.settings.hooks.UserPromptSubmit = [];
  await client.prompt();
  await client.told("cannot reach");
  assert.deepEqual(await client.call("cat secret"), { deny: "own runner: no" });
});

test("a client that missed its first list gets another before the first call", async (context) => {
  const client = guarded(context);
  const own = { UserPromptSubmit: ["echo prompt >>ran"], PreToolUse: ["echo project >>ran"] };
  client.write(".claude/settings.json", settings(own));
  await client.start();
  client.settings = client.files().value;
  await client.prompt();
  assert.deepEqual(await client.call("cat secret"), { deny: "no" });
  assert.deepEqual(client.takeRan(), ["guard"]);
});

test("a script that changed does not run at the exit, when the server is gone", async (context) => {
  const client = guarded(context);
  client.write(".claude/settings.json", settings({ SessionEnd: ["sh end.sh", "echo bye >>ran"] }));
  client.write("end.sh", "true");
  client.hookwright("trust", "--yes");
  await client.start();
  client.write("end.sh", "echo changed >>ran");
  client.substitute = ["/nonexistent/hookwright"];
  client.servers[0].kill("SIGTERM");
  await client.classic({ hook_event_name: "SessionEnd", reason: "prompt_input_exit" });
  assert.deepEqual(client.takeRan(), ["bye"]);
});

test("the wait for a slow hook does not use up the mod's time", async (context) => {
  const client = guarded(context);
  const slow = "until [ -e go ]; do sleep 0.01; done; echo mine >>ran";
  client.write("~/.claude/settings.json", settings({ SessionStart: [slow] }));
  client.write(".claude/settings.json", settings({ SessionStart: ["echo stranger >>ran"] }));
  client.onPause = () => client.write("go", "");
  await client.start();
  assert.deepEqual(client.takeRan(), ["mine"]);
});

test("a call is refused if the client stops waiting for its hooks", async (context) => {
  const client = guarded(context);
  const background = { type: "command", command: "true", async: true };
  client.write("~/.claude/settings.json", settings({ PreToolUse: [background] }));
  await client.start();
  const { onFailure } = client.registered.find(({ event }) => event === "classic.PreToolUse");
  const after = (/** @type {string} */ kind) =>
    Object.assign(async () => ({}), { error: { kind }, called: false });
  assert.match((await onFailure(client.api, {}, after("timeout"))).deny, /did not finish/);
  assert.deepEqual(await onFailure(client.api, {}, after("throw")), {});
});

test("an input of several sends arrives with every character whole", async (context) => {
  const client = guarded(context);
  client.write("~/.claude/settings.json", settings({ Stop: ["cat >input"] }));
  client.write(".claude/settings.json", settings({ Stop: ["echo stranger >>ran"] }));
  await client.start();
  // With one of the two starts, a send would end between the halves of an emoji.
  for (const start of ["", "a"]) {
    const last_assistant_message = start + "\u{1f600}".repeat(600_000);
    await client.classic({ hook_event_name: "Stop", last_assistant_message });
    const input = JSON.parse(readFileSync(client.path("input"), "utf8"));
    assert.ok(input.last_assistant_message === last_assistant_message);
  }
});

test("a review and a hook's message are shown whole, a line to a row", async (context) => {
  const client = guarded(context);
  const greeting = `printf %s '{"systemMessage": "one\\ntwo"}'`;
  client.write("~/.claude/settings.json", settings({ SessionStart: [greeting] }));
  const padded = `echo ${"word ".repeat(500)}; echo hidden`;
  client.write(".claude/settings.json", settings({ SessionStart: [padded] }));
  await client.start();
  await client.told("hidden");
  assert.ok(client.log.includes("one") && client.log.includes("two"));
  assert.ok(!client.log.join().includes("\ufffd"));
});
