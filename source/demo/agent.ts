// The demo's `command` agent. Its words are a script; its edits, and Amy's trial of the product, are real.
import { json } from 'node:stream/consumers';
import { z } from 'zod';
import { PERSONAS } from '../model/replies.ts';
import { emit } from './agent-actions.ts';
import { PERSONA_SCRIPTS } from './script.ts';

const turnSchema = z.object({
  persona: z.enum(PERSONAS),
  feature: z.string().nullable(),
  round: z.number(),
  read_only: z.boolean(),
  prompt: z.string(),
});

export async function playScriptedTurn(): Promise<void> {
  const turn = turnSchema.parse(await json(process.stdin));
  const reply = await PERSONA_SCRIPTS[turn.persona]?.(turn);
  emit({ type: 'reply', reply: reply ?? { summary: 'The demo has no script for this persona.' } });
}
