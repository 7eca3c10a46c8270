import type { AgentKind } from '../config/schema.ts';
import type { Adapter } from './agent.ts';

const LOADERS: Record<AgentKind, () => Promise<Adapter>> = {
  claude: async () => (await import('./claude/adapter.ts')).claudeAdapter,
  codex: async () => (await import('./codex/adapter.ts')).codexAdapter,
  opencode: async () => (await import('./opencode/adapter.ts')).opencodeAdapter,
  gemini: async () => (await import('./gemini/adapter.ts')).geminiAdapter,
  acp: async () => (await import('./acp/adapter.ts')).acpAdapter,
  api: async () => (await import('./api/adapter.ts')).apiAdapter,
  command: async () => (await import('./command.ts')).commandAdapter,
};

/** Loads only the adapter asked for: some bring a large SDK with them. */
export function loadAdapter(agent: AgentKind): Promise<Adapter> {
  return LOADERS[agent]();
}
