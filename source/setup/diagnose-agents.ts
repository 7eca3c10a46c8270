import { billingOf } from '../agents/billing.ts';
import { claudeRestrictions } from '../agents/claude/restrictions.ts';
import { codexRestrictions } from '../agents/codex/restrictions.ts';
import { roleOfTurn } from '../agents/role.ts';
import type { Config } from '../config/schema.ts';
import { agentEnvironment, ownEnvironment } from '../sandbox/environment.ts';
import type { Project } from '../storage/project.ts';
import { oneLine } from '../text/printable.ts';
import type { Diagnosis, PersonaRoute } from './diagnose.ts';

const CLIS = {
  claude: { restrictions: claudeRestrictions, logIn: 'claude auth login' },
  codex: { restrictions: codexRestrictions, logIn: 'codex login' },
};
const FIX =
  'harness keeps to these rules. If one is in the way, have it changed, or give Lucy and Amy another provider.';

/** What each CLI says of its own login and rules. No model is called. */
export async function diagnoseAgents(project: Project, config: Config, routes: PersonaRoute[]): Promise<Diagnosis[]> {
  const diagnoses: Diagnosis[] = [];
  for (const route of new Map(routes.map(({ route }) => [route.provider, route])).values()) {
    const { notice } = roleOfTurn(
      config,
      { route, readOnly: false, cwd: project.root, checkout: project.root },
      ownEnvironment(),
    );
    if (notice) diagnoses.push({ level: 'ok', subject: 'agent', text: notice });
    if (route.agent !== 'claude' && route.agent !== 'codex') continue;
    const { restrictions, logIn } = CLIS[route.agent];
    const warn = (text: string) =>
      diagnoses.push({ level: 'warn', subject: 'agent', text: `${route.provider}: ${text}` });
    if (billingOf(project, config, route) === 'not logged in') warn(`It is not logged in. Run \`${logIn}\`.`);
    const rules = await restrictions({ route, cwd: project.root, env: agentEnvironment(config, route, process.env) });
    if (rules.length > 0) warn([...rules.map((rule) => oneLine(rule)), FIX].join('\n'));
  }
  return diagnoses;
}
