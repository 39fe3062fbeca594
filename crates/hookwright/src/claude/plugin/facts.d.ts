// What `hookwright install claude` writes beside the mod, as facts.js.

/** Where hookwright was when it installed the mod. */
export const program: string;
