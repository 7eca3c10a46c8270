import { type Command, Option } from 'commander';
import { installSkills, SKILL_AGENTS, type SkillAgent } from '../setup/install-skills.ts';
import { example, projectOf } from './command-line.ts';
import { tell } from './terminal.ts';

export const commands = { skills: defineSkills };

function defineSkills(command: Command): void {
  const help = example('harness skills install --agent opencode');
  command
    .addHelpText('after', help)
    .command('install')
    .description('Write the slash commands into this project')
    .addOption(new Option('--agent <agent>', 'whose slash commands').choices(SKILL_AGENTS).default('claude'))
    .addHelpText('after', help)
    .action(({ agent }: { agent: SkillAgent }) => {
      tell(installSkills(projectOf(command).root, agent).join('\n'));
      tell(`In ${agent}, try /agent-harness status or /agent-harness-status.`);
    });
}
