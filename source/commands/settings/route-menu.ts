import type { Command } from 'commander';
import { parseCommandString } from 'execa';
import type { ConfigChange } from '../../config/edit-config.ts';
import { changesUnder, routeChanges } from '../../config/edit-config.ts';
import { loadConfig } from '../../config/load-config.ts';
import { providerNames } from '../../config/providers.ts';
import { labelledRoutes, routeProblems } from '../../config/resolve-route.ts';
import { describeRoute } from '../../config/route.ts';
import { AGENTS, type Config } from '../../config/schema.ts';
import { UsageError } from '../../errors.ts';
import { PERSONAS } from '../../model/replies.ts';
import { projectOf } from '../command-line.ts';
import { ask, tell } from '../terminal.ts';
import { saveChanges } from './save-changes.ts';

/** Each change is saved as it is made, so leaving at any point loses nothing. */
export async function configureByMenu(command: Command): Promise<void> {
  for (;;) {
    const config = loadConfig(projectOf(command));
    showRoutes(config);
    const task = await choose('What next? Enter leaves.', ['route a persona', 'add a provider']);
    if (!task) return;
    const changes = task === 'route a persona' ? await askRoute(config) : await askProvider();
    try {
      if (changes.length > 0) await saveChanges(command, changes);
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      tell(error.message);
    }
  }
}

function showRoutes(config: Config): void {
  tell('');
  for (const persona of PERSONAS) {
    const routes = labelledRoutes(config, persona).map(
      ({ label, route }) => `${describeRoute(route)}${label === 'stronger' ? ' (stronger)' : ''}`,
    );
    tell(`${persona.padEnd(7)}${routes.join('; then ') || 'no provider'}`);
  }
  for (const problem of routeProblems(config, PERSONAS, process.env)) tell(`! ${problem}`);
}

async function askRoute(config: Config): Promise<ConfigChange[]> {
  const target = await choose('Whose route?', ['default', ...PERSONAS]);
  const provider = target && (await choose('Which provider?', providerNames(config)));
  if (!target || !provider) return [];
  const model = await askOptional('Model');
  const effort = await askOptional('Effort, such as high');
  const fallback = (await askOptional('Providers to fall back on at a rate limit'))?.split(/[\s,]+/);
  return routeChanges(config, target, { provider, model, effort, fallback });
}

async function askProvider(): Promise<ConfigChange[]> {
  const name = await ask('Name of the provider:');
  const agent = name && (await choose('Which agent does it run?', AGENTS));
  if (!agent) return [];
  const isProgram = agent === 'acp' || agent === 'command';
  return changesUnder(['providers', name], {
    agent,
    command: isProgram ? parseCommandString(await ask('Command to start:')) : undefined,
    dialect: agent === 'api' ? await choose('Which dialect?', ['anthropic', 'openai']) : undefined,
    base_url: isProgram ? undefined : await askOptional('Address of its API'),
    token_env: await askOptional('Name of the variable that holds its credential'),
  });
}

async function askOptional(question: string): Promise<string | undefined> {
  return (await ask(`${question} (Enter skips):`)) || undefined;
}

/** Takes a number or the choice itself; undefined on a bare Enter. */
async function choose<const T extends string>(question: string, choices: readonly T[]): Promise<T | undefined> {
  tell(`\n${question}\n${choices.map((choice, index) => `  ${index + 1}. ${choice}`).join('\n')}`);
  for (;;) {
    const answer = await ask('>');
    const choice = choices.find((name) => name.toLowerCase() === answer.toLowerCase()) ?? choices[Number(answer) - 1];
    if (choice || answer === '') return choice;
    tell(`Type a number from 1 to ${choices.length}.`);
  }
}
