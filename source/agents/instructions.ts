import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Config } from '../config/schema.ts';
import { UsageError } from '../errors.ts';
import type { Persona } from '../model/replies.ts';
import { packageFile } from '../package-files.ts';
import type { Project } from '../storage/project.ts';
import { readText } from '../text/read-text.ts';

const BUILT_IN = '{{default}}';

/** A project's own file replaces the built-in prompt, or extends it by naming `{{default}}`. `agreed` stands in for the file. */
export function instructionsFor(project: Project, config: Config, persona: Persona, agreed?: string): string {
  const builtIn = builtInPrompt(persona);
  const named = config.personas[persona]?.prompt ?? config.default.prompt;
  if (named === undefined) return builtIn;
  const file = resolve(project.root, named);
  if (agreed === undefined && !existsSync(file))
    throw new UsageError(`The prompt file for ${persona}, ${file}, does not exist. Create it, or remove "prompt".`);
  return (agreed ?? readText(file, 1) ?? '').trim().replaceAll(BUILT_IN, () => builtIn);
}

/** A prompt lies in the folder of the stage that uses it. */
function builtInPrompt(persona: Persona): string {
  const stages = packageFile('source/pipeline');
  const file = readdirSync(stages)
    .map((stage) => join(stages, stage, `${persona}.md`))
    .find(existsSync);
  if (file === undefined) throw new Error(`Expected ${persona}.md in a folder of ${stages}, and there is none`);
  return readFileSync(file, 'utf8');
}
