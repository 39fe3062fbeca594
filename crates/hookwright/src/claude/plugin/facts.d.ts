// What `hookwright install claude` writes beside the mod, as facts.js.

/** The name of every hook event that hookwright knows. */
export const events: string[];
/** Where hookwright was when it installed the mod. */
export const program: string;
