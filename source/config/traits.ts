import type { AgentKind } from './schema.ts';

interface Traits {
  /** Whether tokens are known after each request. If not, a cap applies between turns. */
  liveUsage: boolean;
  reportsCost: boolean;
  canEdit: boolean;
  /** Whether it can run under `sandbox: true`. */
  sandbox: boolean;
}

export const TRAITS: Record<AgentKind, Traits> = {
  claude: { liveUsage: true, reportsCost: true, canEdit: true, sandbox: true },
  codex: { liveUsage: true, reportsCost: false, canEdit: true, sandbox: true },
  opencode: { liveUsage: true, reportsCost: true, canEdit: true, sandbox: false },
  gemini: { liveUsage: true, reportsCost: false, canEdit: true, sandbox: true },
  acp: { liveUsage: false, reportsCost: false, canEdit: true, sandbox: false },
  // It runs no commands and writes nothing, so there is nothing to confine.
  api: { liveUsage: true, reportsCost: false, canEdit: false, sandbox: true },
  command: { liveUsage: true, reportsCost: false, canEdit: true, sandbox: false },
};
