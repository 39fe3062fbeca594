// The part of Claude Code's mod API that the mod uses, as of 2.1.358. The client writes its whole
// declarations beside a mod that is loaded with --plugin-dir.

import type { Hooks } from "./protocol";

export type Settings = {
  hooks?: Hooks;
  allowedHttpHookUrls?: string[];
  disableAllHooks?: boolean;
};
export type Layer = { source: string; settings: Settings };
export type PluginHook = { event: string; type: string };

/** What a hook gets on stdin. */
export type Input = Record<string, unknown>;
/** A tool's name and the call's id, with the tool's arguments beside them. */
export type Call = { tool: string; tool_use_id: string; agentId?: string };
/** What all of an event's hooks have said. */
export type Result = { block?: string; deny?: string; additionalContext?: string[] };

export type Next<E, R> = ((e: E) => Promise<R>) & { origin: { plugin: string } };
/** What `next` also has for the handler of a hook that failed. */
export type Caught = { error: { kind: "throw" | "timeout" }; called: boolean };
type Hook<E, R> = ($: Api, e: E, next: Next<E, R>) => R | Promise<R>;
type Timer = { cancel(): void };
type Piece =
  | { stream: "stdout" | "stderr"; text: string }
  | { exit: { code: number | null; signal: string | null } };

export interface Api {
  clock: {
    after(ms: number, work: () => void): Timer;
    every(ms: number, work: () => void): Timer;
    sleep(ms: number): Promise<void>;
  };
  command: {
    register(spec: { name: string; description: string; argumentHint: string }): Promise<unknown>;
    run(args: { command: string }): Promise<unknown>;
  };
  env: { set(name: string, value: string | undefined): Promise<unknown> };
  fs: { exists(path: string): Promise<boolean> };
  process: {
    hookEnv(): Promise<Record<string, string>>;
    run(
      argv: string[],
      options?: { stdin: string; env: object; timeoutMs: number },
    ): Promise<{ stdout: string }>;
    open(args: { argv: string[]; env: Record<string, string> }): Promise<{ token: unknown }>;
    send(args: { token: unknown; text: string }): Promise<void>;
    read(args: { token: unknown }): Promise<Piece>;
    signal(args: { token: unknown; signal: string }): Promise<void>;
    close(args: { token: unknown }): Promise<void>;
  };
  session: { cwd(): Promise<string> };
  settings: { read(): Promise<Settings> };
  ui: {
    ask(question: string, options: { header: string; options: string[] }): Promise<string>;
    log(text: string): void;
    status(text: string): void;
  };
}

interface Events {
  "settings.read": Hook<{ source?: string; layers: Layer[] }, { value?: Settings }>;
  "plugin.register": Hook<
    { provenance: string; root: string; provides: { hooks: PluginHook[]; modules: unknown[] } },
    { refuse?: string }
  >;
  "session.start": Hook<{ isInteractive: boolean }, unknown>;
  "turn.complete": Hook<unknown, unknown>;
  "tool.call": Hook<Call, Result>;
  "command.run": Hook<
    { args: string; presentation: { columns: number } },
    { text?: string; isTextDisplayOnly?: true }
  >;
}

export interface On {
  (
    event: "classic.PreToolUse",
    hook: Hook<Call, Result>,
  ): { catch(handler: ($: Api, e: Call, next: Next<Call, Result> & Caught) => unknown): void };
  (event: `classic.${string}`, hook: Hook<Input, Result>): void;
  (event: `classic.${string}`, matcher: object, hook: Hook<Input, Result>): void;
  <E extends keyof Events>(event: E, hook: Events[E]): void;
  <E extends keyof Events>(event: E, matcher: object, hook: Events[E]): void;
}
