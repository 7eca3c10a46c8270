// The demo's `command` agent. Its words are a script; its edits, and Amy's trial of the product, are real.
import { json } from 'node:stream/consumers';
import { z } from 'zod';
import { PERSONAS } from '../model/replies.ts';
import { CAST } from './script.ts';
import { emit } from './stage.ts';

const turnSchema = z.object({
  persona: z.enum(PERSONAS),
  feature: z.string().nullable(),
  round: z.number(),
  prompt: z.string(),
});

const turn = turnSchema.parse(await json(process.stdin));
emit({ type: 'reply', reply: await CAST[turn.persona](turn) });
