// A `command` agent for tests: node scripted-agent.mjs FOLDER. FOLDER/script.mjs may override any turn.
import { execSync } from 'node:child_process';
import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

const folder = process.argv[2];
const turn = await json(process.stdin);
const emit = (line) => process.stdout.write(`${JSON.stringify(line)}\n`);
appendFileSync(
  join(folder, 'turns.jsonl'),
  `${JSON.stringify({ ...turn, schema: undefined, cwd: process.cwd(), env: process.env, pid: process.pid })}\n`,
);

const tools = {
  emit,
  sleep,
  folder,
  exists: existsSync,
  read: (file) => readFileSync(file, 'utf8'),
  sh: (command) => execSync(command, { encoding: 'utf8' }),
  write(file, text) {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
  },
  /** Lets the test know that the turn has got this far. */
  mark: (name) => writeFileSync(join(folder, name), String(process.pid)),
  async until(name) {
    while (!existsSync(join(folder, name))) await sleep(20);
  },
  sprint: (...titles) => ({
    name: 'Sprint',
    goal: 'A goal',
    features: titles.map((title) => ({ key: title, title, acceptance_criteria: [`${title} works`] })),
  }),
  allMet: Array.from({ length: 20 }, (_, position) => ({ index: position + 1, met: true, evidence: 'Seen' })),
};

const DEFAULTS = {
  scout: () => ({ guide: 'A guide.' }),
  jeff: () => ({ proposal: 'The proposal.' }),
  robin: () => ({ plan: 'The plan.', sprint: tools.sprint('Alpha', 'Beta', 'Gamma') }),
  neo: () => ({ summary: 'Sound.' }),
  lucy() {
    tools.write(`${turn.feature.replace(/\W/g, '-')}.txt`, `round ${turn.round}\n`);
    return { outcome: 'done', summary: `Built ${turn.feature}` };
  },
  peter: () => ({ summary: 'Good.', criteria: tools.allMet }),
  amy: () => ({ summary: 'It works.' }),
};

emit({ type: 'text', text: `${turn.persona} is at work` });
emit({ type: 'usage', input: 100, cache_write: 10, cache_read: 1000, output: 20 });
const { default: script } = await import(join(folder, 'script.mjs'));
emit({ type: 'reply', reply: (await script[turn.persona]?.(turn, tools)) ?? DEFAULTS[turn.persona]() });
