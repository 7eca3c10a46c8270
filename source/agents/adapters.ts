import type { AgentKind } from '../config/schema.ts';
import { HarnessError } from '../errors.ts';
import type { Adapter } from './agent.ts';

const LOADERS: Partial<Record<AgentKind, () => Promise<Adapter>>> = {
  claude: async () => (await import('./claude/adapter.ts')).claudeAdapter,
  command: async () => (await import('./command.ts')).commandAdapter,
  api: async () => (await import('./api/adapter.ts')).apiAdapter,
};

/** Loads only the adapter asked for: some bring a large SDK with them. */
export async function loadAdapter(agent: AgentKind): Promise<Adapter> {
  const load = LOADERS[agent];
  if (!load) throw new HarnessError(`This build has no ${agent} adapter.`);
  return load();
}
