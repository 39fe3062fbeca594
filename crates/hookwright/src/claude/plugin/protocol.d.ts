// The requests that the mod sends to `hookwright serve --claude`, as JSON-RPC 2.0. A result may
// also have an `arrangement`, which the mod keeps and gives to the next server if this one dies.

import type { Input, Layer, PluginHook, Result } from "./api";

/** The `hooks` of a settings file. */
export type Hooks = Record<string, unknown[]>;

/** What an event's hooks said, and what would put the client's list right for the next event. */
export type Answer = {
  result: Result;
  messages: string[];
  env_file: string | null;
  mend: "reread" | "reload" | null;
};

export type Method = keyof Requests;

export interface Requests {
  ping: { params: object; result: null };
  /** `moved` says that the relay is no longer where the client thinks. */
  start: { params: { protocol: number; arrangement: unknown }; result: { moved: boolean } };
  /** Whether a plugin may load, and which of its hooks the client keeps. */
  plugin: {
    params: { id: string; root: string; hooks: PluginHook[]; layers: Layer[] | undefined };
    result: { refuse?: string; keep: boolean[]; keep_modules: boolean };
  };
  /** The client's share of the hooks. A touch of `file` makes it read its settings again. */
  settings: {
    params: { layers: Layer[] | undefined; hooks: Hooks | undefined; is_reread: boolean };
    result: {
      hooks: Hooks;
      fallback: Hooks;
      plugin_fallback: Hooks;
      keep_hooks_on: boolean;
      file: string | null;
      url: string | null;
    };
  };
  /** `is_stale` says that the client should read its settings again. */
  state: {
    params: object;
    result: { line: string; watch: string[]; has_agent_hooks: boolean; is_stale: boolean };
  };
  /** Gives nothing if the client may run its own hooks for the event. */
  event: { params: { input: Input; ticket?: number }; result: Answer | null };
  /** Says what the client's own hooks made of the event with this ticket, for the log. */
  finished: { params: { ticket: number; result: Result }; result: null };
  /** Completes what a prompt's hooks said, and says whether the client needs a new list. */
  prompted: {
    params: { result: Result };
    result: { result: Result; messages: string[]; reread: boolean };
  };
  /** Whether a skill or an agent may start. */
  component: { params: { unheard: string[] }; result: { refuse: string | null } };
  review: { params: { is_requested: boolean; full: boolean }; result: { lines: string[] } };
  /** Approves what `review` last showed. */
  approve: { params: object; result: { reload: boolean } };
  command: { params: { line: string; width: number }; result: { text: string } };
}
