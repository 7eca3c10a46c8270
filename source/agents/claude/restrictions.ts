import { answerOf, type Cli } from '../cli/ask-cli.ts';
import { STREAM_FLAGS } from './adapter.ts';
import { LIST_RULES, rulesAnswer } from './protocol.ts';

const OWNERS = {
  policySettings: "An administrator's settings",
  userSettings: 'Your Claude settings',
  localSettings: 'The rules in .claude/settings.local.json',
  projectSettings: 'The rules in .claude/settings.json',
};
const VERBS = { deny: 'deny', ask: 'want a person to approve' };
/** A user's narrower rules are their own business. These take away a tool that a turn can hardly do without. */
const WHOLE_TOOL = /^(\*|Bash|Edit|Write|Read)(\(\*+\))?$/;

export async function claudeRestrictions(cli: Cli): Promise<string[]> {
  const args = [...STREAM_FLAGS, '--no-session-persistence', '--settings', '{"disableAllHooks":true}'];
  const found = (await answerOf(cli, args, [LIST_RULES], rulesAnswer))?.response.response?.state;
  const rules = found?.rules.filter(({ notInEffect }) => !notInEffect) ?? [];
  const named = (source: string, behavior: string) =>
    rules.filter((one) => one.source === source && one.behavior === behavior).map((one) => one.rule);

  const lines = Object.entries(OWNERS).flatMap(([source, owner]) =>
    Object.entries(VERBS).flatMap(([behavior, verb]) => {
      const shown = named(source, behavior).filter((text) => source === 'policySettings' || WHOLE_TOOL.test(text));
      return shown.length > 0 ? [`${owner} ${verb} ${shown.join(', ')}.`] : [];
    }),
  );
  const allowed = named('policySettings', 'allow');
  if (found?.managedOnly && !allowed.includes('Bash')) {
    const commands = allowed.filter((text) => text.startsWith('Bash('));
    lines.push(`Only an administrator's rules count, and they allow ${commands.join(', ') || 'no Bash command'}.`);
  }
  return lines;
}
