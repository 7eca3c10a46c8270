import { homedir } from 'node:os';
import type { Config } from '../config/schema.ts';
import { temporaryFolders } from '../sandbox/grants.ts';
import { describeLack, findSandbox, type Sandbox } from '../sandbox/machine.ts';
import type { Project } from '../storage/project.ts';
import { isInside } from '../text/names.ts';
import { type Diagnosis, diagnosesOf } from './diagnose.ts';

/** What each kind of rule refuses, and the version of Linux that brought it. */
const RULES: Record<keyof Sandbox['refuses'], [what: string, linux: string]> = {
  truncation: ['emptying a file by truncate()', '6.2'],
  signals: ['signals to other processes', '6.12'],
  ports: ["broken code's connections to other ports", '6.7'],
  sockets: ["broken code's connections to Unix sockets", '7.1'],
};

/** What the sandbox enforces on this machine, for this project. */
export async function diagnoseSandbox({ root }: Project, config: Config): Promise<Diagnosis> {
  const say = diagnosesOf('sandbox');
  const found = await findSandbox();
  if (config.sandbox === false) {
    const proof = found.sandbox ? 'Only the proof is confined.' : "So has the proof's broken code.";
    return say('warn', `It is off, so agents, set-up, gates and hooks have all your rights. ${proof}`);
  }
  if (found.sandbox === null) return say('fail', describeLack(found.lack));

  const { name, refuses } = found.sandbox;
  const rules = Object.entries(RULES).map(([key, [what, linux]]) => ({ what, linux, holds: Object(refuses)[key] }));
  const enforced = [
    'writes outside a lane',
    'reading your keys and logins',
    ...rules.flatMap(({ what, holds }) => (holds ? what : [])),
  ];
  const gaps = [
    ...rules.flatMap(({ what, linux, holds }) => (holds ? [] : `It takes Linux ${linux} to refuse ${what}.`)),
    ...[root, homedir()]
      .filter((folder) => temporaryFolders().some((temporary) => isInside(folder, temporary)))
      .map((folder) => `${folder} is in the temporary folder, which only the proof is kept out of.`),
  ];
  return say(
    gaps.length > 0 ? 'warn' : 'ok',
    `${name} refuses ${new Intl.ListFormat('en-GB').format(enforced)}.`,
    ...gaps,
  );
}
