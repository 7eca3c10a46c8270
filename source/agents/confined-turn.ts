import { explainDenial } from '../checks/obstacles.ts';
import type { Config } from '../config/schema.ts';
import { ownEnvironment } from '../sandbox/environment.ts';
import type { Exec } from '../sandbox/exec.ts';
import type { About } from '../sandbox/role.ts';
import { joinParts } from '../text/markdown.ts';
import type { TurnRequest } from './agent.ts';
import { jsonSchemaOf } from './json-schema.ts';
import { roleOfTurn } from './role.ts';
import type { AgentCall } from './turn.ts';
import { type Watch, type WatchedOutcome, watchTurn } from './watched-turn.ts';

export type ConfinedCall = AgentCall & Omit<TurnRequest, 'schema' | 'env' | 'start' | 'sandbox' | 'overage' | 'policy'>;

interface TurnSite {
  exec: Exec;
  config: Config;
  about: About;
  /** Private files that the prompt sends the agent to. */
  mayRead?: string[];
  /** What it leaves in its temporary folder is deleted. */
  hasOwnTemporary?: boolean;
  /** Called as soon as the agent is done, before its processes are cleared away. */
  onEnd(outcome: WatchedOutcome): void;
}

/** One watched turn, inside the sandbox that the config asks for, or else in the agent's own if it refuses ours. */
export async function confinedTurn(
  turn: ConfinedCall,
  site: TurnSite,
  watch: Watch,
  requirement?: string,
): Promise<void> {
  const { config, about, mayRead = [], hasOwnTemporary = false } = site;
  const { role, sandbox, notice } = roleOfTurn(config, turn, ownEnvironment(), requirement);
  if (notice) watch.show({ type: 'notice', text: notice });
  const access = { ...role.access, read: [...(role.access?.read ?? []), ...mayRead] };
  const ended = await site.exec({ ...role, access, about, hasOwnTemporary }, async ({ env, start, denialIn }) => {
    const settings = { sandbox, overage: config.budget.overage, policy: config.policy };
    let outcome = await watchTurn({ ...turn, ...settings, schema: jsonSchemaOf(turn.schema), env, start }, watch);
    const denial = outcome.kind === 'failed' && outcome.failure === 'crash' && denialIn(outcome.message);
    // Another try would fail in the same way.
    if (denial && outcome.kind === 'failed') {
      const why = explainDenial(turn.route.provider, denial, false);
      outcome = { ...outcome, failure: 'missing', message: joinParts(why, outcome.message) };
    }
    if (!requirementIn(outcome)) site.onEnd(outcome);
    return outcome;
  });
  if (requirementIn(ended)) await confinedTurn(turn, site, watch, requirementIn(ended));
}

function requirementIn(outcome: WatchedOutcome): string | undefined {
  return 'ownSandboxRequiredBy' in outcome ? outcome.ownSandboxRequiredBy : undefined;
}
