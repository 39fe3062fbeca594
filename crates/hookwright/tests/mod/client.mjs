// A stand-in for Claude Code: it loads the installed mod, gives it the part of the mod API that it
// uses, and runs PreToolUse and prompt hooks from the list that the mod leaves it.

import { execFileSync, spawn, spawnSync } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

/** @typedef {Record<string, any>} Json */

export class Client {
  root = realpathSync(mkdtempSync(join(tmpdir(), "hookwright-mod-")));
  home = join(this.root, "home");
  project = join(this.root, "project");
  env = { PATH: process.env.PATH, HOME: this.home, HOOKWRIGHT_MANAGED_DIR: join(this.root, "etc") };
  /** @type {{event: string, matcher: Json, hook: Function, onFailure?: Function}[]} */
  registered = [];
  /** @type {Json} The settings as the mod has left them. */
  settings = {};
  /** @type {string[]} */
  log = [];
  status = "";
  /** What the user answers to a question. */
  answer = "Not now";
  /** @type {import("node:child_process").ChildProcess[]} */
  servers = [];
  /** @type {NodeJS.Timeout[]} */
  timers = [];
  /** @type {string[] | undefined} What is started in place of hookwright. */
  substitute;
  /** The mod's heartbeat, which beats only when a test says so. */
  tick = () => {};
  /** Called when the mod waits for a process, which stops the client's clock for its hook. */
  onPause = () => {};
  isInteractive = false;
  isClosed = false;

  /** @param {string} path In the project or, after `~/`, in the home directory. */
  path(path) {
    return path.startsWith("~/") ? join(this.home, path.slice(2)) : join(this.project, path);
  }

  /**
   * @param {string} path
   * @param {string | Json} contents
   */
  write(path, contents) {
    mkdirSync(dirname(this.path(path)), { recursive: true });
    const text = typeof contents === "string" ? contents : JSON.stringify(contents);
    writeFileSync(this.path(path), text);
  }

  /** The lines that hooks have added to the file `ran` since the last call. */
  takeRan() {
    if (!existsSync(this.path("ran"))) return [];
    const lines = readFileSync(this.path("ran"), "utf8").trim().split("\n");
    rmSync(this.path("ran"));
    return lines.sort();
  }

  /** @param {string[]} args */
  hookwright(...args) {
    mkdirSync(this.path(".claude"), { recursive: true });
    return execFileSync("hookwright", args, { env: this.env, cwd: this.project, encoding: "utf8" });
  }

  /** Starts a session, in the order in which the client does. */
  async start() {
    this.hookwright("install", "claude");
    this.write("~/.claude/skills/hookwright/package.json", { type: "module" });
    const { register } = await import(this.path("~/.claude/skills/hookwright/hooks/register.js"));
    register((/** @type {string} */ event, /** @type {any[]} */ ...rest) => {
      const entry = { event, hook: rest.pop(), matcher: rest.pop() ?? {} };
      this.registered.push(entry);
      return { catch: (/** @type {Function} */ onFailure) => Object.assign(entry, { onFailure }) };
    });
    const first = this.files().value;
    const reading = this.readSettings();
    await this.classic({ hook_event_name: "SessionStart", source: "startup" }, first);
    await this.raise("session.start", { isInteractive: this.isInteractive }, () => ({}));
    await reading;
  }

  close() {
    this.isClosed = true;
    for (const timer of this.timers) clearTimeout(timer);
    for (const server of this.servers) server.kill("SIGKILL");
    rmSync(this.root, { recursive: true, force: true });
  }

  files() {
    const paths = { user: "~/.claude/settings.json", project: ".claude/settings.json" };
    const layers = [];
    /** @type {Json} */
    const hooks = {};
    for (const [source, path] of Object.entries(paths)) {
      if (!existsSync(this.path(path))) continue;
      const settings = JSON.parse(readFileSync(this.path(path), "utf8"));
      layers.push({ source, settings });
      for (const [event, groups] of Object.entries(settings.hooks ?? {})) {
        hooks[event] = [...(hooks[event] ?? []), ...groups];
      }
    }
    return { layers, value: { hooks } };
  }

  async readSettings() {
    const { layers, value } = this.files();
    this.settings = (await this.raise("settings.read", { layers }, () => ({ value }))).value;
  }

  /**
   * Puts an event to the mod's hooks, with `core` beneath them.
   * @param {string} event
   * @param {Json} e
   * @param {(e: Json) => Json | Promise<Json>} core
   * @returns {Promise<Json>}
   */
  async raise(event, e, core) {
    let next = core;
    for (const { event: pattern, matcher, hook } of this.registered.toReversed()) {
      const fits = Object.entries(matcher).every(([key, any]) => [any].flat().includes(e[key]));
      if (pattern !== event || !fits) continue;
      const beneath = next;
      const asked = Object.assign(async (/** @type {Json} */ e) => beneath(e), {
        origin: { plugin: "engine" },
      });
      next = (e) => hook(this.api, e, asked);
    }
    return next(e);
  }

  /**
   * @param {Json} fields
   * @param {Json} [settings]
   */
  classic(fields, settings) {
    const input = { session_id: "s", cwd: this.project, ...fields };
    const e = fields.tool_name ? { tool: fields.tool_name, ...fields.tool_input } : input;
    // As in the real client, the list is chosen before the mod is called.
    const list = settings ?? this.settings;
    const runOwn = () => this.runHooks(input, list);
    return this.raise(`classic.${fields.hook_event_name}`, e, runOwn);
  }

  prompt() {
    return this.classic({ hook_event_name: "UserPromptSubmit", prompt: "go" });
  }

  /** @param {string} command */
  call(command) {
    const tool = { tool_name: "Bash", tool_input: { command } };
    return this.classic({ hook_event_name: "PreToolUse", ...tool });
  }

  /**
   * The client's own runner. It ignores matchers, and knows only how hooks refuse.
   * @param {Json} input
   * @param {Json} settings
   */
  async runHooks(input, settings) {
    const groups = settings.hooks[input.hook_event_name] ?? [];
    const handlers = groups.flatMap((/** @type {Json} */ group) => group.hooks);
    const body = JSON.stringify(input);
    /** @type {Json} */
    const result = {};
    for (const handler of new Map(handlers.map((one) => [one.url ?? one.command, one])).values()) {
      if (handler.type === "command") {
        const options = { input: body, env: this.env, cwd: this.project };
        const ran = spawnSync("/bin/sh", ["-c", handler.command], options);
        if (ran.status === 2) result.deny = `own runner: ${ran.stderr}`.trim();
        continue;
      }
      try {
        const response = await fetch(handler.url, {
          method: "POST",
          headers: handler.headers,
          body,
        });
        const said = JSON.parse((await response.text()) || "{}").hookSpecificOutput ?? {};
        if (said.permissionDecision)
          result[said.permissionDecision] = said.permissionDecisionReason;
        if (said.additionalContext) result.additionalContext = [said.additionalContext];
      } catch {
        if (handler.onFailure === "block") result.deny = `${handler.url} failed`;
      }
    }
    return result;
  }

  /** @param {{argv: string[], env: Json}} request */
  async open({ argv, env }) {
    const [program, ...args] = this.substitute ?? argv;
    const child = spawn(program, args, { env: { ...this.env, ...env }, cwd: this.project });
    await new Promise((resolve, reject) => child.on("spawn", resolve).on("error", reject));
    this.servers.push(child);
    child.stdin.on("error", () => {});
    const ended = new Promise((resolve) => child.on("close", (...how) => resolve(how)));
    const isClosed = () => this.isClosed;
    async function* read() {
      for await (const text of child.stdout.setEncoding("utf8")) yield { stream: "stdout", text };
      const [code, signal] = await ended;
      // The real client unloads the mod first, so that it never hears of this end.
      if (isClosed()) await new Promise(() => {});
      yield { exit: { code, signal } };
    }
    return { token: { child, pieces: read() } };
  }

  /** @type {Json} */
  api = {
    clock: {
      sleep,
      after: (ms, work) => {
        const timer = setTimeout(work, ms);
        this.timers.push(timer);
        return { cancel: () => clearTimeout(timer) };
      },
      every: (_, work) => {
        this.tick = work;
        return { cancel: () => {} };
      },
    },
    command: { register: async () => {}, run: async () => {} },
    env: { set: async () => {} },
    fs: { exists: async (path) => existsSync(path) },
    process: {
      hookEnv: async () => ({ CLAUDE_PROJECT_DIR: this.project }),
      run: async ([program, ...args], options) => {
        if (program === "touch")
          return void this.timers.push(setTimeout(() => this.readSettings(), 300));
        if (program === "sleep") return sleep(10).then(this.onPause);
        const env = { ...this.env, ...options.env };
        return spawnSync(program, args, {
          input: options.stdin,
          env,
          cwd: this.project,
          encoding: "utf8",
        });
      },
      open: (request) => this.open(request),
      send: async ({ token, text }) => void token.child.stdin.write(text),
      read: async ({ token }) => (await token.pieces.next()).value,
      signal: async ({ token, signal }) => void token.child.kill(signal),
      close: async ({ token }) => void token.child.kill(),
    },
    session: { cwd: async () => this.project },
    settings: { read: async () => this.files().value },
    ui: {
      ask: async () => this.answer,
      // This is as much as the real terminal shows of a message.
      log: (line) => void this.log.push(line.slice(0, 2000).replaceAll("\n", "\ufffd")),
      status: (line) => {
        this.status = line;
      },
    },
  };

  /** @param {string} text Waits until the mod has told the user this. */
  async told(text) {
    for (let tries = 0; !this.log.some((line) => line.includes(text)); tries++) {
      if (tries === 3000) throw new Error(`never told "${text}", only: ${this.log.join("\n")}`);
      await sleep(10);
    }
  }
}
