// Each button carries a random token. Only its digest is stored, so whoever reads this file cannot press the button.

import { hash, randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import { z } from 'zod';
import { type Checkpoint, openCheckpoints } from '../../model/checkpoints.ts';
import type { RunRequest } from '../../model/requests.ts';
import { choiceSchema } from '../../model/schemas.ts';
import type { State } from '../../model/state.ts';
import type { Project } from '../../storage/project.ts';
import { readText } from '../../text/read-text.ts';
import { writeText } from '../../text/write-text.ts';
import type { Button } from './buttons.ts';

/** A journal that starts again gives the same ids again, so a checkpoint is known by its time too. */
const issuedSchema = z.array(
  z.object({ digest: z.string(), id: z.string(), at: z.number(), choice: choiceSchema, text: z.string() }),
);

const fileOf = ({ home }: Project) => join(home, 'buttons.json');
const digestOf = (token: string) => hash('sha256', token);

/** The tokens of these checkpoints. A damaged file only makes the buttons that are out do nothing. */
function issuedFor(project: Project, checkpoints: Checkpoint[]): z.infer<typeof issuedSchema> {
  const issued = issuedSchema.safeParse(parse(readText(fileOf(project)) ?? '')).data ?? [];
  return issued.filter(({ id, at }) => checkpoints.some((open) => open.id === id && open.at === at));
}

/** Only the lock's holder may call this. It also forgets the tokens of checkpoints that have closed. */
export function issueTokens(project: Project, state: State, { id, at }: Checkpoint, buttons: Button[]) {
  const armed = buttons.map((button) => ({ ...button, token: randomBytes(24).toString('base64url') }));
  const added = armed.map(({ token, choice, text }) => ({ digest: digestOf(token), id, at, choice, text }));
  writeText(fileOf(project), `${JSON.stringify([...issuedFor(project, state.checkpoints), ...added])}\n`);
  return armed;
}

export function awaitsButton(project: Project, state: State): boolean {
  const open = openCheckpoints(state);
  return open.length > 0 && issuedFor(project, open).length > 0;
}

/** The answer that this message stands for, if it is a token of an open checkpoint. None of its text is passed on. */
export function answerOfButton(project: Project, state: State, message: string): RunRequest | null {
  const digest = digestOf(message);
  const found = issuedFor(project, openCheckpoints(state)).find((issued) => issued.digest === digest);
  if (!found) return null;
  return { type: 'answer', id: found.id, choice: found.choice, text: found.text, unattended: false, by: 'phone' };
}
