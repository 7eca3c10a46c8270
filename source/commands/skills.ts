import { type Command, Option } from 'commander';
import { UsageError } from '../errors.ts';
import { installSkills, SKILL_AGENTS, type SkillAgent } from '../setup/install-skills.ts';
import { installStopHook } from '../setup/install-stop-hook.ts';
import { example, projectOf } from './command-line.ts';
import { tell } from './terminal.ts';

export const commands = { skills: defineSkills };

function defineSkills(command: Command): void {
  const help = example('harness skills install --agent opencode', 'harness skills install --stop-hook');
  command
    .addHelpText('after', help)
    .command('install')
    .description('Write the slash commands into this project')
    .addOption(new Option('--agent <agent>', 'whose slash commands').choices(SKILL_AGENTS).default('claude'))
    .option('--stop-hook', 'also have Claude Code run `harness prove` whenever it stops')
    .addHelpText('after', help)
    .action(({ agent, stopHook }: { agent: SkillAgent; stopHook?: boolean }) => {
      if (stopHook && agent !== 'claude')
        throw new UsageError(`The stop hook is for Claude Code, and not for ${agent}.`);
      const { root } = projectOf(command);
      const hook = stopHook ? installStopHook(root) : [];
      tell([...installSkills(root, agent), ...hook].join('\n'));
      tell(`In ${agent}, try /agent-harness status or /agent-harness-status.`);
    });
}
