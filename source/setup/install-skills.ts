import { join } from 'node:path';
import { stringify } from 'yaml';
import { readText } from '../text/read-text.ts';
import { writeText } from '../text/write-text.ts';

export const SKILL_AGENTS = ['claude', 'opencode'] as const;
export type SkillAgent = (typeof SKILL_AGENTS)[number];

const NAME = 'agent-harness';
export const OURS = '`harness skills install` rewrites this file. Delete this line to keep your own edits.';

const SHORTCUTS = {
  status: 'Show the sprint, the spend and the next step',
  init: 'Set this project up for harness',
  plan: 'Turn an idea into a sprint',
  sprint: 'Add a sprint from requirements, quickly',
  code: 'Work through the board',
  test: 'Test the sprint and fix what fails',
  run: 'Plan, code and test',
  resume: 'Go on with the saved run',
  archive: 'Archive the completed sprints',
  'force-archive': 'Archive every sprint',
};

const RULES = `- Pass free text, such as an idea or a note, as one quoted argument.
- Add \`--detach\` to plan, sprint, code, test, run and resume, which can take hours. Then show \`harness status\`, and
  say that \`harness tui\` in another terminal follows the run.
- Exit code 3 means that harness waits for a person. Show what it asks. Approve, skip, revise, raise a budget or pass
  \`-y\` only when the user says so.
- harness does the work with its own agents. Do not implement its features, or edit its board, yourself.
- Report its output as it is, including whatever it says needs attention.`;

/** Writes the slash commands into the project, and says what it did, a line each. */
export function installSkills(root: string, agent: SkillAgent): string[] {
  const main = agent === 'claude' ? `.claude/skills/${NAME}/SKILL.md` : `.opencode/commands/${NAME}.md`;
  const anyCommand = 'Run `harness $ARGUMENTS` in the shell, or `harness status` if no command is given.';
  return [
    installFile(
      root,
      main,
      skillText(agent, 'Run a harness command, such as status, plan, code or approve', anyCommand),
    ),
    ...Object.entries(SHORTCUTS).map(([command, description]) => {
      const text = skillText(agent, description, `Run \`harness ${command} $ARGUMENTS\` in the shell.`);
      return installFile(root, `.${agent}/commands/${NAME}-${command}.md`, text);
    }),
  ];
}

function skillText(agent: SkillAgent, description: string, task: string): string {
  // Starting a run spends money, so only the user may invoke these.
  const forClaude = { 'disable-model-invocation': true, 'allowed-tools': 'Bash(harness status:*)' };
  return `---\n${stringify({ description, ...(agent === 'claude' && forClaude) })}---\n\n${task}\n\n${RULES}\n\n<!-- ${OURS} -->\n`;
}

export function installFile(root: string, path: string, text: string): string {
  const file = join(root, path);
  if (readText(file)?.includes(OURS) === false) return `Kept ${path}, which is your own.`;
  writeText(file, text);
  return `Wrote ${path}.`;
}
