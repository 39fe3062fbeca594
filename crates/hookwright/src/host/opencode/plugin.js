// Written by `hookwright install opencode`, which sets a changed copy aside.
// It passes OpenCode's events to `hookwright bridge`, which runs your Claude Code hooks.

import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";

/** @import { Hooks, Plugin, PluginInput } from "@opencode-ai/plugin" */

/**
 * What the bridge answers.
 * @typedef {object} Reply
 * @property {string} [block] The reason to refuse, or to go on after a stop.
 * @property {Record<string, unknown>} [args] The tool's new arguments.
 * @property {string} [output] What the model gets in place of the tool's output.
 * @property {string} [context] Text for the model.
 * @property {string} [message] Text for the user.
 */

/**
 * @typedef {object} Session
 * @property {{session_id: string, agent_id?: string, agent_type?: string}} identity
 * @property {string} [source] Why it is starting, until its start hooks have run.
 * @property {string} [lastText] The last thing that the model said.
 * @property {boolean} [isWorking] Whether a turn of the user's is under way, and has not failed.
 * @property {boolean} [isUnattended] Whether its client has left, so that nobody can be asked.
 * @property {boolean} [echo] Whether the next prompt is a hook's reason to go on.
 */

const PROGRAM = "hookwright";

/**
 * Runs the bridge once. It rejects unless the bridge answers.
 * @param {string} event
 * @param {object} input
 * @param {string} cwd
 * @returns {Promise<Reply>}
 */
async function bridge(event, input, cwd) {
  // An upgrade may have moved the program, and then the PATH has it.
  const program = existsSync(PROGRAM) ? PROGRAM : "hookwright";
  const child = spawn(program, ["bridge", "opencode", event], { cwd });
  const said = { stdout: "", stderr: "" };
  for (const stream of /** @type {const} */ (["stdout", "stderr"])) {
    child[stream].setEncoding("utf8").on("data", (text) => {
      said[stream] += text;
    });
  }
  // A bridge that leaves early has said why.
  child.stdin.on("error", () => {}).end(JSON.stringify(input));
  const status = await new Promise((resolve, reject) => {
    child.on("error", reject).on("close", (code, signal) => resolve(code ?? signal));
  });
  if (status !== 0) throw new Error(said.stderr.trim() || `it ended with ${status}`);
  return JSON.parse(said.stdout);
}

/**
 * Shared by all instances: a turn that goes on while `opencode run` is leaving gets a new one.
 * @type {Map<string, Session>}
 */
const sessions = new Map();

/** The state of one OpenCode instance, and what to do at each of its events. */
class Relay {
  /** The sessions that began in this instance. @type {string[]} */
  own = [];
  /** The calls that were let through and have not ended. @type {Set<string>} */
  running = new Set();
  /** Work on bus events, which OpenCode does not wait for. @type {Set<Promise<void>>} */
  pending = new Set();
  /** @type {string[]} */
  servers = [];
  started = Date.now();

  /** @param {PluginInput} host */
  constructor({ client, directory }) {
    this.client = client;
    this.directory = directory;
  }

  /**
   * @param {string} id
   * @returns {Promise<Session>}
   */
  async session(id) {
    const known = sessions.get(id);
    if (known) return known;
    const { data } = await this.client.session.get({ path: { id } });
    const session = {
      identity: data?.parentID ? { session_id: data.parentID, agent_id: id } : { session_id: id },
      source: data && data.time.created < this.started ? "resume" : "startup",
    };
    sessions.set(id, session);
    this.own.push(id);
    return session;
  }

  /**
   * Fires an event and shows its message. If the bridge fails before a tool call, that refuses it.
   * @param {string} event
   * @param {string} id The session.
   * @param {object} [input]
   * @returns {Promise<Reply>}
   */
  async fire(event, id, input) {
    const fields = { ...input, ...(await this.session(id)).identity, mcp_servers: this.servers };
    const reply = await bridge(event, fields, this.directory).catch((error) => {
      const message =
        error.code === "ENOENT"
          ? "hookwright is missing. To get it: npm install -g hookwright"
          : `hookwright could not run the hooks: ${error.message}`;
      const block =
        event === "tool.execute.before" ? `${message}. The call is refused.` : undefined;
      return { message, block };
    });
    if (reply.message) await this.show(reply.message);
    return reply;
  }

  /** @param {string} message */
  async show(message) {
    // `opencode run` has no toasts, and in the full-screen interface stderr would garble the screen.
    if (process.argv.includes("run")) console.error(message.replace(/[^\P{Cc}\n]/gu, " "));
    const body = { message, variant: /** @type {const} */ ("warning") };
    await this.client.tui.showToast({ body }).catch(() => {});
  }

  /** @type {NonNullable<Hooks["chat.message"]>} */
  prompt = async (input, output) => {
    const id = input.sessionID;
    const session = await this.session(id);
    const { identity, source, echo } = session;
    const context = [];
    if (identity.agent_id) identity.agent_type = output.message.agent;
    session.source = session.echo = undefined;
    if (source) {
      const event = identity.agent_id ? "subagent.created" : "session.created";
      context.push((await this.fire(event, id, { source })).context);
    }
    if (!identity.agent_id && !echo) {
      const reply = await this.fire("chat.message", id, { input, output });
      if (reply.block) {
        // OpenCode shows a generic error in place of the one that is thrown.
        await this.show(reply.block);
        throw new Error(reply.block);
      }
      context.push(reply.context);
    }
    session.isWorking = !echo;
    for (const text of context.filter((text) => text !== undefined)) {
      const ids = { id: `prt_${randomUUID()}`, sessionID: id, messageID: output.message.id };
      output.parts.push({ ...ids, type: "text", text, synthetic: true });
    }
  };

  /** @type {NonNullable<Hooks["tool.execute.before"]>} */
  beforeTool = async (input, output) => {
    const reply = await this.fire("tool.execute.before", input.sessionID, { input, output });
    if (reply.block) throw new Error(reply.block);
    this.running.add(input.callID);
    if (!reply.args) return;
    // OpenCode keeps the object that it passed, so a new one would be ignored.
    for (const name of Object.keys(output.args)) delete output.args[name];
    Object.assign(output.args, reply.args);
  };

  /** @type {NonNullable<Hooks["tool.execute.after"]>} */
  afterTool = async (input, output) => {
    // A task that has failed has no output, and its error comes as a bus event.
    if (!output) return;
    this.running.delete(input.callID);
    const reply = await this.fire("tool.execute.after", input.sessionID, { input, output });
    if ("content" in output && Array.isArray(output.content)) {
      if (reply.output) output.content.splice(0, Infinity, { type: "text", text: reply.output });
      if (reply.context) output.content.push({ type: "text", text: reply.context });
    } else {
      output.output = [reply.output ?? output.output, reply.context].filter(Boolean).join("\n\n");
    }
    if (input.tool === "task") await this.finishTask(output);
  };

  /**
   * A subagent has finished when its task returns, which is the last moment to keep it going.
   * @param {{output: string, metadata: {sessionId?: string, background?: boolean}}} task
   */
  async finishTask(task) {
    const id = task.metadata?.sessionId;
    if (!id || task.metadata.background) return;
    while (await this.stop("subagent.idle", id)) {
      task.output += `\n\n${(await this.session(id)).lastText ?? ""}`;
    }
  }

  /**
   * Fires a stop. If a hook blocks it, this runs the next turn and says whether that ended well.
   * @param {string} event
   * @param {string} id
   */
  async stop(event, id) {
    const session = await this.session(id);
    const { block } = await this.fire(event, id, {
      last_assistant_message: session.lastText,
      stop_hook_active: false,
    });
    if (!block) return false;
    session.echo = true;
    const { data: messages } = await this.client.session.messages({ path: { id } });
    const { agent, model } =
      messages?.map(({ info }) => info).findLast((info) => info.role === "user") ?? {};
    const parts = [{ type: /** @type {const} */ ("text"), text: block }];
    const { data } = await this.client.session.prompt({
      path: { id },
      body: { agent, model, parts },
    });
    return data !== undefined && !data.info.error;
  }

  /** @param {Parameters<NonNullable<Hooks["event"]>>[0]["event"]} event */
  async observe(event) {
    if (event.type === "message.part.updated") {
      const { part } = event.properties;
      const hasFailed = part.type === "tool" && part.state.status === "error";
      if (hasFailed && this.running.delete(part.callID))
        await this.fire(event.type, part.sessionID, { event });
      return;
    }
    const id = "sessionID" in event.properties ? String(event.properties.sessionID) : "";
    const session = sessions.get(id);
    if (!session) return;
    if (event.type === "session.error") {
      session.isWorking = false;
    } else if (String(event.type) === "permission.asked" && "id" in event.properties) {
      if (!sessions.get(session.identity.session_id)?.isUnattended) return;
      const path = { id, permissionID: String(event.properties.id) };
      await this.client.postSessionIdPermissionsPermissionId({
        path,
        body: { response: "reject" },
      });
    } else if (event.type === "session.compacted") {
      if (!session.identity.agent_id) session.source = "compact";
      await this.fire(event.type, id);
    } else if (event.type === "session.idle" && session.isWorking && !session.identity.agent_id) {
      session.isWorking = false;
      // Not by way of the next idle event, which never comes once `opencode run` is leaving.
      while (await this.stop(event.type, id));
    }
  }

  async dispose() {
    for (const id of this.own) (await this.session(id)).isUnattended = true;
    while (this.pending.size > 0) await Promise.all(this.pending);
    for (const id of this.own) {
      if (!(await this.session(id)).identity.agent_id) await this.fire("dispose", id);
      sessions.delete(id);
    }
  }

  /** @returns {Hooks} */
  hooks() {
    return {
      config: async (config) => {
        this.servers = Object.keys(config.mcp ?? {});
      },
      "chat.message": this.prompt,
      "tool.execute.before": this.beforeTool,
      "tool.execute.after": this.afterTool,
      "experimental.text.complete": async ({ sessionID }, { text }) => {
        (await this.session(sessionID)).lastText = text;
      },
      "experimental.session.compacting": async ({ sessionID }, output) => {
        const { context } = await this.fire("experimental.session.compacting", sessionID);
        if (context) output.context.push(context);
      },
      event: async ({ event }) => {
        const work = this.observe(event).catch((error) =>
          this.show(`hookwright: ${error.message}`),
        );
        this.pending.add(work);
        await work;
        this.pending.delete(work);
      },
      dispose: () => this.dispose(),
    };
  }
}

/** The instances that have a copy of this plugin, since the user's and the project's both load. */
const served = /** @type {Record<symbol, WeakSet<object>>} */ (/** @type {unknown} */ (globalThis));
const SERVED = Symbol.for("hookwright.served");

/**
 * The only export: OpenCode drops a plugin that exports anything but functions.
 * @type {Plugin}
 */
export const Hookwright = async (host) => {
  served[SERVED] ??= new WeakSet();
  if (served[SERVED].has(host.client)) return {};
  served[SERVED].add(host.client);
  return new Relay(host).hooks();
};
