// The mod that puts hookwright in charge of Claude Code's hooks. `hookwright install claude` writes
// it and replaces any edit. It only carries messages: `hookwright serve --claude` decides.

import { program } from "./facts.js";

/** @import { Api, Call, Caught, Input, Next, On, Result, Settings } from "./api" */
/** @import { Answer, Hooks, Method, Requests } from "./protocol" */

const PROTOCOL = 1;
/**
 * How many seconds of silence mean that the server hangs, while it starts and afterwards. It is
 * silent while the guard saves files, which may take 15.
 */
const PATIENCE = { starting: 5, running: 25 };
const MOST_RESTARTS = 3;
const NOT_IN_CHARGE = "not in charge: Claude Code runs the hooks itself";
/** How long Claude Code gets to notice a touched settings file. It takes about a second. */
const REREAD_MS = 5000;
/** How long the client gets to finish what it is in the middle of. */
const SETTLE_MS = 100;
/** How long a terminal gets to be drawn. If it takes longer, the first prompt shows that. */
const DRAWING_MS = 250;
/** After this long, the wait for an event's hooks is kept off the mod's own time. */
const QUICK_MS = 1000;
/** It is longer than SessionEnd hooks may take, so it ends only a server that hangs. */
const EXIT_MS = 90_000;
/** How many characters go in one send, which takes at most 4 MiB. */
const SEND_LENGTH = 1_000_000;
/** The terminal draws only the first 2,000 characters of a message. */
const ROW_LENGTH = 1900;
/** Hearing these costs time at every tool call, so they are heard only where the server needs to. */
const FREQUENT = ["PreToolUse", "PostToolUse", "PostToolBatch", "MessageDisplay"];
const STARTS_COMPONENT = ["Skill", "Agent"];

/**
 * @typedef {object} Server
 * @property {unknown} token
 * @property {Map<number, (response: {result?: unknown, error?: {message: string}}) => void>} waiting
 * @property {number} silence Seconds since it last wrote.
 */

/** @type {Promise<Server | undefined> | undefined} It gives nothing once the client has taken over. */
let connection;
let lastId = 0;
let crashes = 0;
/** @type {unknown} What a new server needs in order to carry on. */
let arrangement;
/** @type {(Requests["settings"]["result"] & {given: string}) | undefined} */
let division;
/** @type {{source: string, settings: Settings}[] | undefined} Unset if the client hides them from us. */
let layers;
/** @type {Promise<Settings> | undefined} The latest answer to the client's reading of them. */
let dividing;
/** @type {{done: Promise<void>, finish: () => void} | undefined} A reading that we have asked for. */
let rereading;
/** Whether the client has the relay on its list of hooks. */
let listsRelay = false;
let isInteractive = false;
/** Says that the session has started, and so whether it is in a terminal. */
let announceStart = () => {};
/** @type {Promise<void> | undefined} */
let ready;
let isExiting = false;
let needsReload = false;
/** @type {string[]} The frequent events that are not heard. */
let unheard = [];
/** @type {Input} The fields that PreToolUse lacks here, as the latest event gave them. */
let common = {};
/** @type {Map<string, string>} The subagent of each call that is under way in one. */
const agents = new Map();

/**
 * @param {number} id
 * @param {Method} method
 * @param {object} params
 */
function requestLine(id, method, params) {
  return `${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`;
}

/**
 * Cuts a line into pieces of about this length, none of which ends inside a character.
 * @param {string} line
 * @param {number} length
 */
function pieces(line, length) {
  const all = [];
  for (let start = 0; start < line.length; ) {
    let end = start + length;
    const isInsidePair = (line.codePointAt(end - 1) ?? 0) > 0xffff;
    if (isInsidePair) end++;
    all.push(line.slice(start, end));
    start = end;
  }
  return all;
}

/**
 * Shows the user all of a text. The terminal draws a message as one row, and garbles a line break.
 * @param {Api} $
 * @param {string} text
 */
function tell($, text) {
  for (const line of text.split(/\r?\n/)) {
    for (const row of pieces(line, ROW_LENGTH)) $.ui.log(row);
  }
}

/**
 * @template {Method} M
 * @param {Api} $
 * @param {Server} server
 * @param {M} method
 * @param {Requests[M]["params"]} params
 * @returns {Promise<Requests[M]["result"]>}
 */
async function request($, server, method, params) {
  const id = ++lastId;
  /** @type {Promise<{result?: unknown, error?: {message: string}}>} */
  const answered = new Promise((resolve) => server.waiting.set(id, resolve));
  // Sends keep their order, so no other request gets between the pieces.
  const sends = pieces(requestLine(id, method, params), SEND_LENGTH).map((text) =>
    $.process.send({ token: server.token, text }),
  );
  await Promise.all(sends);
  const response = await answered;
  if (response.error) throw new Error(response.error.message);
  const result = /** @type {Requests[M]["result"] & {arrangement?: unknown}} */ (response.result);
  arrangement = result?.arrangement ?? arrangement;
  return result;
}

/**
 * Asks the server, and its successor if it dies meanwhile. Gives nothing if none is left.
 * @template {Method} M
 * @param {Api} $
 * @param {M} method
 * @param {Requests[M]["params"]} params
 * @returns {Promise<Requests[M]["result"] | undefined>}
 */
async function ask($, method, params) {
  connection ??= connect($);
  const asked = connection;
  const server = await asked;
  if (!server) return undefined;
  try {
    return await request($, server, method, params);
  } catch (error) {
    if (connection !== asked) return ask($, method, params);
    tell($, `${method} failed, so Claude Code goes on by itself: ${error}`);
    return undefined;
  }
}

/**
 * Waits for an answer that takes as long as the user's hooks do.
 *
 * The client gives a mod's hook as little as ten seconds, and then runs its own list, with any
 * unapproved hook that is on it. That clock stands still while the mod waits for a process.
 * @template T
 * @param {Api} $
 * @param {Promise<T>} answer
 */
async function patiently($, answer) {
  let isAnswered = false;
  const answered = answer.finally(() => {
    isAnswered = true;
  });
  await new Promise((resolve) => {
    const timer = $.clock.after(QUICK_MS, () => resolve(undefined));
    answered.then(resolve, resolve).then(() => timer.cancel());
  });
  while (!isAnswered) {
    const pause = $.process.run(["sleep", "2"]).catch(() => answered);
    await Promise.race([answered, pause]);
  }
  return answered;
}

/** @param {Api} $ */
async function serverCommand($) {
  // An upgrade may have moved the program, and then the PATH knows where.
  return [(await $.fs.exists(program)) ? program : "hookwright", "serve", "--claude"];
}

/**
 * Starts a server, or leaves the hooks to the client if that fails.
 * @param {Api} $
 * @returns {Promise<Server | undefined>}
 */
async function connect($) {
  try {
    const env = await $.process.hookEnv();
    await $.env.set("HOOKWRIGHT_MOD", env.CLAUDE_PID);
    const { token } = await $.process.open({ argv: await serverCommand($), env });
    /** @type {Server} */
    const server = { token, waiting: new Map(), silence: 0 };
    let isRunning = false;
    const heartbeat = $.clock.every(1000, () => {
      if (++server.silence > (isRunning ? PATIENCE.running : PATIENCE.starting)) {
        $.process.signal({ token, signal: "SIGKILL" }).catch(() => {});
      } else if (server.silence === 2) {
        request($, server, "ping", {}).catch(() => {});
      }
    });
    listen($, server).then((cause) => {
      heartbeat.cancel();
      if (isRunning) connection = recover($, cause);
      for (const answer of server.waiting.values()) answer({ error: { message: cause } });
    });
    const { moved } = await request($, server, "start", { protocol: PROTOCOL, arrangement });
    isRunning = true;
    if (moved) void reread($);
    return server;
  } catch (error) {
    return handOver($, String(error));
  }
}

/**
 * Hands out the server's responses until it ends, and says why it did.
 * @param {Api} $
 * @param {Server} server
 */
async function listen($, server) {
  let unread = "";
  let lastWords = "";
  try {
    for (;;) {
      const piece = await $.process.read({ token: server.token });
      if ("exit" in piece) {
        if (server.silence > PATIENCE.starting) return "it did not answer";
        return lastWords || `it ended with ${piece.exit.signal ?? `status ${piece.exit.code}`}`;
      }
      if (piece.stream === "stderr") {
        lastWords = piece.text.trim().slice(0, 300);
        continue;
      }
      const lines = (unread + piece.text).split("\n");
      unread = lines.pop() ?? "";
      for (const line of lines) {
        const response = JSON.parse(line);
        server.silence = 0;
        server.waiting.get(response.id)?.(response);
        server.waiting.delete(response.id);
      }
    }
  } catch (error) {
    $.process.close({ token: server.token }).catch(() => {});
    return String(error);
  }
}

/**
 * @param {Api} $
 * @param {string} cause
 */
async function recover($, cause) {
  if (++crashes > MOST_RESTARTS) return handOver($, cause);
  const server = await connect($);
  if (server) tell($, `The server stopped (${cause}), and has been started again.`);
  return server;
}

/**
 * Gives the client back the hooks that the server ran.
 * @param {Api} $
 * @param {string} cause
 * @returns {Promise<undefined>}
 */
async function handOver($, cause) {
  // A terminal that exits ends the server first, and lets no other start. That is no news.
  await $.clock.sleep(SETTLE_MS);
  if (isExiting) return undefined;
  tell(
    $,
    `Not in charge (${cause}). Claude Code runs the hooks itself, and checks no approvals. See \`hookwright status\`; /hookwright tries again.`,
  );
  $.ui.status(NOT_IN_CHARGE);
  connection = Promise.resolve(undefined);
  if (division) await reread($);
  return undefined;
}

/**
 * Has the client read its settings again. The API has no call for that, but it watches the files.
 * @param {Api} $
 */
async function reread($) {
  if (!rereading && division?.file) {
    let resolve = () => {};
    /** @type {Promise<void>} */
    const done = new Promise((settle) => {
      resolve = settle;
    });
    const timer = $.clock.after(REREAD_MS, () => rereading?.finish());
    const finish = () => {
      rereading = undefined;
      timer.cancel();
      // The client takes up the answer just after it has had it.
      $.clock.after(SETTLE_MS, resolve);
    };
    rereading = { done, finish };
    $.process.run(["touch", "-c", division.file]).catch(finish);
  }
  await rereading?.done;
}

/**
 * Waits until the client can take up new settings. A terminal misses any that come before it has
 * been drawn.
 * @param {Api} $
 */
function readiness($) {
  ready ??= new Promise((resolve) => {
    const limit = $.clock.after(REREAD_MS, resolve);
    announceStart = () => {
      limit.cancel();
      resolve(isInteractive ? $.clock.sleep(DRAWING_MS) : undefined);
    };
  });
  return ready;
}

/**
 * @param {Hooks} hooks
 * @param {Hooks} more
 */
function join(hooks, more) {
  const joined = { ...hooks };
  for (const [event, groups] of Object.entries(more)) {
    joined[event] = [...(joined[event] ?? []), ...groups];
  }
  return joined;
}

/**
 * The settings with the hooks that the client is to run.
 * @param {Api} $
 * @param {Settings} settings
 * @returns {Promise<Settings>}
 */
async function divide($, settings) {
  const given = JSON.stringify(settings.hooks);
  const answer = await ask($, "settings", {
    layers,
    hooks: settings.hooks,
    is_reread: !!rereading,
  });
  rereading?.finish();
  listsRelay = Boolean(answer?.url);
  if (!answer) {
    // What was withheld stays so for as long as the files say the same.
    const hooks = division?.given === given ? division?.fallback : settings.hooks;
    return { ...settings, hooks: join(hooks ?? {}, division?.plugin_fallback ?? {}) };
  }
  division = { ...answer, given };
  if (isInteractive) void ask($, "state", {}).then((state) => state && $.ui.status(state.line));
  const divided = { ...settings, hooks: answer.hooks };
  if (settings.allowedHttpHookUrls && answer.url) {
    divided.allowedHttpHookUrls = [...settings.allowedHttpHookUrls, answer.url];
  }
  if (answer.keep_hooks_on) divided.disableAllHooks = false;
  return divided;
}

/**
 * Lets the client run its hooks for an event, unless its list is wrong. It has chosen them before it
 * calls a mod, so a better list could only count from the next event on.
 * @template E
 * @param {Api} $
 * @param {Input} input
 * @param {E} e
 * @param {Next<E, Result>} next
 * @returns {Promise<Result>}
 */
async function gate($, input, e, next) {
  const ticket = ++lastId;
  const answer = await patiently($, ask($, "event", { input, ticket }));
  if (answer) return deliver($, answer);
  const serving = connection;
  const event = String(input.hook_event_name);
  const isRelayed = listsRelay && division?.hooks[event] !== undefined;
  const running = next(e);
  // The event does not wait for its record in the log.
  void running.catch(() => ({})).then((result) => ask($, "finished", { ticket, result }));
  const result = await running;
  if (!isRelayed || (connection === serving && (await serving))) return result;
  // The server died before or under this event, and its hooks' answers are missing.
  if (await connection) return next(e);
  await rereading?.done;
  // The relay refuses a call or a prompt when it fails. The client lets no failure refuse a Stop.
  if (listsRelay || !event.endsWith("Stop")) return result;
  return { ...result, block: "Some Stop hooks could not run just now. Stop again, and they will." };
}

/**
 * @param {Api} $
 * @param {Answer} answer What the hooks said when the server ran them all.
 */
async function deliver($, answer) {
  for (const message of answer.messages) tell($, message);
  if (answer.env_file) await $.env.set("CLAUDE_ENV_FILE", answer.env_file);
  if (answer.mend === "reread") void reread($);
  if (answer.mend === "reload") needsReload = true;
  return answer.result;
}

/**
 * Refuses a skill or an agent that may bring a hook which the mod would not hear of.
 * @param {Api} $
 */
async function objectionToComponent($) {
  return (await ask($, "component", { unheard }))?.refuse;
}

/**
 * @param {Api} $
 * @param {Input} e
 * @param {Next<Input, Result>} next
 * @returns {Promise<Result>}
 */
async function gateEvent($, e, next) {
  if (e.hook_event_name === "UserPromptSubmit") return gatePrompt($, e, next);
  if (e.hook_event_name === "SessionEnd" && e.reason !== "clear" && e.reason !== "resume") {
    return gateExit($, e, next);
  }
  const block = e.hook_event_name === "UserPromptExpansion" && (await objectionToComponent($));
  return block ? { block } : gate($, e, e, next);
}

/**
 * The server may be gone by now, so one more is run for this event alone.
 * @param {Api} $
 * @param {Input} e
 * @param {Next<Input, Result>} next
 * @returns {Promise<Result>}
 */
async function gateExit($, e, next) {
  isExiting = true;
  const start = { protocol: PROTOCOL, arrangement, is_last: true };
  const stdin = requestLine(1, "start", start) + requestLine(2, "event", { input: e });
  const env = await $.process.hookEnv();
  const options = { stdin, env, timeoutMs: EXIT_MS };
  const ran = await $.process.run(await serverCommand($), options).catch(() => undefined);
  const response = ran?.stdout.trim().split("\n")[1];
  const answer = response && JSON.parse(response).result;
  return answer ? answer.result : next(e);
}

/**
 * Every prompt passes through the relay, which shows whether the client can reach it.
 * @param {Api} $
 * @param {Input} e
 * @param {Next<Input, Result>} next
 * @returns {Promise<Result>}
 */
async function gatePrompt($, e, next) {
  const { session_id, transcript_path, prompt_id, permission_mode } = e;
  common = { session_id, transcript_path, prompt_id, permission_mode };
  const result = await gate($, e, e, next);
  const after = await patiently($, ask($, "prompted", { result }));
  void showState($);
  if (!after) return result;
  for (const message of after.messages) tell($, message);
  if (after.reread) await reread($);
  return after.result;
}

/**
 * @param {Api} $
 * @param {Call} e
 * @param {Next<Call, Result>} next
 * @returns {Promise<Result>}
 */
async function gateCall($, e, next) {
  const { tool, tool_use_id, ...tool_input } = e;
  // The client gives a mod only the call, so the rest of the hook's input is put together here.
  const where = { cwd: await $.session.cwd(), agent_id: agents.get(tool_use_id) };
  const call = { hook_event_name: "PreToolUse", tool_name: tool, tool_input, tool_use_id };
  return gate($, { ...common, ...where, ...call }, e, next);
}

/**
 * Before a call, the client waits at most 20 minutes for a mod, whatever that is doing.
 * @param {Api} _
 * @param {Call} e
 * @param {Next<Call, Result> & Caught} next
 * @returns {Promise<Result>}
 */
async function refuseIfOutOfTime(_, e, next) {
  if (next.called || next.error.kind !== "timeout") return next(e);
  return { deny: "This call's hooks did not finish in the time that Claude Code gives a mod." };
}

/**
 * @param {Api} $
 * @param {Call} e
 * @param {Next<Call, Result>} next
 * @returns {Promise<Result>}
 */
async function followCall($, e, next) {
  const deny = STARTS_COMPONENT.includes(e.tool) && (await objectionToComponent($));
  if (deny) return { deny };
  if (e.agentId) agents.set(e.tool_use_id, e.agentId);
  return next(e).finally(() => agents.delete(e.tool_use_id));
}

/** @param {Api} $ */
async function showState($) {
  const state = await ask($, "state", {});
  if (!state || !layers) return;
  $.ui.status(state.line);
  if (state.is_stale) void reread($);
}

/**
 * Shows what awaits approval, and asks if there is someone to ask.
 * @param {Api} $
 * @param {boolean} is_requested Whether the user has asked for it.
 * @param {boolean} full
 */
async function review($, is_requested, full = false) {
  const shown = await ask($, "review", { is_requested, full });
  if (!shown?.lines.length) return false;
  for (const line of shown.lines) tell($, line);
  const choices = ["Not now", "Approve", ...(full ? [] : ["Show every line"])];
  const question = "Approve what this project would run?";
  // An SDK host would get the question as a tool call that its model never made.
  const options = { header: "hookwright", options: choices };
  const choice = isInteractive ? await $.ui.ask(question, options).catch(() => "") : "";
  if (choice === "Show every line") return review($, is_requested, true);
  if (choice !== "Approve") {
    const how = isInteractive ? "/hookwright trust" : "`hookwright trust`";
    tell(
      $,
      `The project's hooks and plugins that await approval do not run. ${how} approves them.`,
    );
    return true;
  }
  const approval = await ask($, "approve", {});
  if (!approval) return true;
  tell($, "Approved. SessionStart hooks run from the next session or /clear on.");
  await showState($);
  if (approval.reload) needsReload = true;
  reloadIfNeeded($);
  return true;
}

/**
 * Plugins are judged only when they load.
 * @param {Api} $
 */
function reloadIfNeeded($) {
  if (!needsReload || !isInteractive) return;
  needsReload = false;
  $.clock.after(0, () => void $.command.run({ command: "reload-plugins" }).catch(() => {}));
}

/** @param {On} on */
export function register(on) {
  on("settings.read", async ($, e, next) => {
    const read = await next(e);
    if (e.source || !read.value) return read;
    layers = e.layers;
    if (next.origin.plugin !== "engine") return read;
    dividing = Promise.all([divide($, read.value), readiness($)]).then(([settings]) => settings);
    return { value: await dividing };
  });

  on("plugin.register", async ($, e, next) => {
    if (e.root === "builtin") return next(e);
    // This read reaches the hook above only where the client lets us change its list of hooks.
    if (!layers) await $.settings.read();
    const plugin = { id: e.provenance, root: e.root, hooks: e.provides.hooks, layers };
    const verdict = await ask($, "plugin", plugin);
    if (!verdict) return next(e);
    if (verdict.refuse) return { refuse: verdict.refuse };
    const hooks = e.provides.hooks.filter((_, index) => verdict.keep[index]);
    const modules = verdict.keep_modules ? e.provides.modules : [];
    return next({ ...e, provides: { ...e.provides, hooks, modules } });
  });

  // Each is named, because `classic.*` costs time on the frequent events whatever its matcher is.
  on("classic.PermissionRequest", gateEvent);
  on("classic.PermissionDenied", gateEvent);
  on("classic.PostToolUseFailure", gateEvent);
  on("classic.PreSkillShellCommand", gateEvent);
  on("classic.UserPromptSubmit", gateEvent);
  on("classic.UserPromptExpansion", gateEvent);
  on("classic.Stop", gateEvent);
  on("classic.SubagentStop", gateEvent);
  on("classic.TaskCreated", gateEvent);
  on("classic.TaskCompleted", gateEvent);
  on("classic.TeammateIdle", gateEvent);
  on("classic.SessionStart", gateEvent);
  on("classic.Setup", gateEvent);
  on("classic.SubagentStart", gateEvent);
  on("classic.SessionEnd", gateEvent);
  on("classic.PreCompact", gateEvent);
  on("classic.PostCompact", gateEvent);
  on("classic.ConfigChange", gateEvent);
  on("classic.CwdChanged", gateEvent);
  on("classic.FileChanged", gateEvent);
  on("classic.Elicitation", gateEvent);
  on("classic.ElicitationResult", gateEvent);
  on("classic.WorktreeCreate", gateEvent);
  on("classic.WorktreeRemove", gateEvent);
  on("classic.PreModelSwitch", gateEvent);
  on("classic.PostModelSwitch", gateEvent);
  on("classic.Notification", gateEvent);
  on("classic.StopFailure", gateEvent);
  on("classic.InstructionsLoaded", gateEvent);
  on("classic.DirectoryAdded", gateEvent);
  on("classic.Interrupt", gateEvent);

  on("session.start", async ($, e, next) => {
    isInteractive = e.isInteractive;
    readiness($);
    announceStart();
    if (!layers) await $.settings.read();
    // The client waits for this event before the first prompt, and does not wait for its settings.
    await dividing;
    const state = await ask($, "state", {});
    unheard = FREQUENT.filter((event) => !state?.watch.includes(event));
    const hears = (/** @type {string} */ event) => !unheard.includes(event);
    if (hears("PreToolUse")) on("classic.PreToolUse", gateCall).catch(refuseIfOutOfTime);
    if (hears("PostToolBatch")) on("classic.PostToolBatch", gateEvent);
    if (hears("MessageDisplay")) on("classic.MessageDisplay", gateEvent);
    // Whatever else is heard, the server must know when a skill or an agent starts.
    on("classic.PostToolUse", hears("PostToolUse") ? {} : { tool_name: "Skill" }, gateEvent);
    on("tool.call", state?.has_agent_hooks ? {} : { tool: STARTS_COMPONENT }, followCall);
    await $.command.register({
      name: "hookwright",
      description: "Show whether hooks protect you, and approve or switch them",
      argumentHint: "[trust | list | log | disable WHICH | enable WHICH]",
    });
    if (!layers) {
      $.ui.status(NOT_IN_CHARGE);
      tell(
        $,
        "Not in charge: with managed settings or a Team or Enterprise login, only an organisation's mods see hooks. `hookwright status` says what works.",
      );
      return next(e);
    }
    if (state) $.ui.status(state.line);
    const reviewed = review($, false);
    // With nobody to ask, the run could end before the notice is out.
    if (!isInteractive) await reviewed;
    return next(e);
  });

  on("turn.complete", ($, e, next) => {
    // The agent may have edited a hook's script in this turn.
    if (isInteractive) void showState($);
    reloadIfNeeded($);
    return next(e);
  });

  on("command.run", { command: "hookwright" }, async ($, e) => {
    if (!(await connection)) {
      crashes = 0;
      connection = connect($);
      if (await connection) await reread($);
    }
    if (e.args.trim() === "trust") {
      const isAwaited = await review($, true);
      return isAwaited ? {} : { text: "Nothing awaits approval.", isTextDisplayOnly: true };
    }
    const width = e.presentation.columns;
    const answer = await ask($, "command", { line: e.args, width });
    await showState($);
    reloadIfNeeded($);
    const text =
      answer?.text ?? "hookwright is not running. Run `hookwright status` in a terminal.";
    return { text, isTextDisplayOnly: true };
  });
}
