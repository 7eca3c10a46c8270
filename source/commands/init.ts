import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import type { AgentEvent } from '../agents/agent.ts';
import { billingOf } from '../agents/billing.ts';
import { checksOf } from '../config/checks.ts';
import { loadConfig } from '../config/load-config.ts';
import { NO_AGENT, problemsOfRoute, resolveRoute } from '../config/resolve-route.ts';
import { describeRoute } from '../config/route.ts';
import { type Config, providersOf } from '../config/schema.ts';
import { NO_TEST_GATE_WARNING, runsTests } from '../model/gates.ts';
import { describeCorrections, type ProposedChecks } from '../model/proposed-checks.ts';
import { askScout } from '../setup/ask-scout.ts';
import { initialise, keepPrivate, setupNeeds } from '../setup/initialise.ts';
import { askAboutSetup } from '../setup/questions.ts';
import { CLAUDE_FILE, GUIDE_FILE, importGuide, saveCorrections, saveSurvey } from '../setup/save-survey.ts';
import type { Project } from '../storage/project.ts';
import { oneLine } from '../text/printable.ts';
import { formatCounted, formatTokens, formatUsd } from '../text/quantities.ts';
import { example, projectOf } from './command-line.ts';
import { askForKey, askSetupQuestion, hasTerminal, interruptibly, tell } from './terminal.ts';

export const commands = { init: defineInit };

interface InitFlags {
  description?: string;
  refresh?: boolean;
  agent: boolean;
  gitignore: boolean;
  private?: boolean;
}

function defineInit(command: Command): void {
  command
    .argument('[name]', 'the project’s name on the board (default: the folder’s)')
    .option('-d, --description <text>', 'what the project is')
    .option('--refresh', 'survey again, and rewrite our marked section of AGENTS.md')
    .option('--no-agent', 'leave out Scout’s survey')
    .option('--no-gitignore', 'do not hide .agent-harness/ from git')
    .option('--private', 'keep our files out of git')
    .addHelpText('after', example('harness init', 'harness init shop -d "A web shop for seeds" --no-agent'))
    .action((name: string | undefined, flags: InitFlags) => init(projectOf(command), name, flags));
}

async function init(project: Project, name: string | undefined, flags: InitFlags): Promise<void> {
  // A broken config stops the command before anything is written.
  loadConfig(project);
  const needs = await setupNeeds(project);
  const lines = await initialise(project, {
    name,
    description: flags.description,
    ...(await askAboutSetup(needs, askSetupQuestion)),
    private: Boolean(flags.private),
    gitignore: flags.gitignore,
  });
  tell(lines.join('\n'));

  if (flags.agent && !needs.empty) await writeGuides(project, flags);
  const { gates } = checksOf(project, loadConfig(project));
  if (!needs.empty && gates.length === 0) tell('There are no gates, so nothing checks what lands.');
  if (!needs.empty && !gates.some(runsTests)) tell(NO_TEST_GATE_WARNING);
  tell('Next: harness tui');
}

async function writeGuides(project: Project, { refresh = false, private: isPrivate }: InitFlags): Promise<void> {
  const config = loadConfig(project);
  const exists = (file: string) => existsSync(join(project.root, file));
  const missing = [GUIDE_FILE, CLAUDE_FILE].filter((file) => !exists(file));
  const wantsGates = config.gates === undefined && checksOf(project, config).gates.length === 0;
  const isWorthATurn = refresh || !exists(GUIDE_FILE) || wantsGates;
  const lines = isWorthATurn
    ? await survey(project, config, refresh)
    : [`Kept ${GUIDE_FILE}.`, ...importGuide(project)];
  if (isPrivate) lines.push(...(await keepPrivate(project.root, missing.filter(exists))));
  tell(lines.join('\n'));
}

async function survey(project: Project, config: Config, refresh: boolean): Promise<string[]> {
  const skipped = (reasons: string[]) => [
    ...reasons,
    'Scout did not survey the project. Run `harness init` again once it can.',
  ];
  const [provider] = providersOf(config, 'scout');
  if (!provider) return skipped([NO_AGENT]);
  const route = resolveRoute(config, 'scout', provider);
  const problems = problemsOfRoute(config, 'scout', route, process.env);
  if (problems.length > 0) return skipped(problems);

  const terms = `billing: ${billingOf(project, config, route)}; cap: ${formatTokens(config.budget.feature_tokens)} tokens`;
  tell(`Scout is surveying the project on ${describeRoute(route)} (${terms}).`);
  const { reply, usage, usd } = await interruptibly((signal) => askScout(project, config, route, { signal, onEvent }));
  tell(`Scout used ${formatCounted(usage)} tokens (${formatUsd(usd)}).`);
  const saved = saveSurvey(project, reply, { refresh });
  return [...saved, ...(await offerCorrections(project, reply))];
}

async function offerCorrections(project: Project, proposed: ProposedChecks): Promise<string[]> {
  const corrections = describeCorrections(checksOf(project, loadConfig(project)), proposed);
  if (corrections.length === 0) return [];
  if (!hasTerminal()) {
    const added = corrections.filter((line) => line.startsWith('+')).map((line) => line.replace('+', ' '));
    return added.length > 0 ? ['Scout also proposes these, for you to add:', ...added] : [];
  }
  tell(['Scout proposes these changes to the checks:', ...corrections].join('\n  '));
  if (!/^y$/i.test(await askForKey('Press y to save them, or any other key to go on without.')))
    return ['Kept the checks.'];
  saveCorrections(project, proposed);
  return ['Saved Scout’s checks to harness.yaml.'];
}

function onEvent(event: AgentEvent): void {
  if (event.type === 'tool') tell(`  ${oneLine(`${event.name} ${event.detail}`)}`);
  if (event.type === 'notice') tell(`  ${oneLine(event.text)}`);
}
