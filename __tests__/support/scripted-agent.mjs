// A `command` agent for tests: node scripted-agent.mjs FOLDER. FOLDER/script.mjs may override any turn.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { playTurn } from './scripted-turn.mjs';

const folder = process.argv[2];
const turn = { ...(await json(process.stdin)), cwd: process.cwd(), env: process.env, pid: process.pid };
appendFileSync(join(folder, 'turns.jsonl'), `${JSON.stringify({ ...turn, schema: undefined })}\n`);

const { default: script } = await import(join(folder, 'script.mjs'));
const emit = (line) => process.stdout.write(`${JSON.stringify(line)}\n`);
await playTurn(turn, script, { folder, emit, exit: process.exit });
