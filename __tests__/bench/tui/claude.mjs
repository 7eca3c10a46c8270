// A stand-in `claude`: node claude.mjs FOLDER. It streams FOLDER/load.json's { rate, count } and then stays silent.
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const folder = process.argv[2];
if (process.argv.includes('--version')) {
  console.log('2.1.0 (Claude Code)');
  process.exit();
}
if (process.argv[3] === 'auth') process.exit();

const WORDS = 'the parser reads each line of the ledger and adds its amount to the balance of its account'.split(' ');
const line = (event) => `${JSON.stringify(event)}\n`;
const assistant = (number, block) => line({ type: 'assistant', message: { id: `m${number}`, content: [block] } });

/** Of every ten events, eight are lines of text, one is a tool call and one is its result. */
function eventAt(number) {
  if (number % 10 === 3) {
    return assistant(number, {
      type: 'tool_use',
      id: `t${number}`,
      name: 'Read',
      input: { file_path: `${number}.js` },
    });
  }
  if (number % 10 === 4) {
    const result = { type: 'tool_result', tool_use_id: `t${number - 1}`, content: WORDS.join(' ') };
    return line({ type: 'user', message: { content: [result] } });
  }
  return assistant(number, { type: 'text', text: `event ${number}: ${WORDS.slice(number % 7).join(' ')}\n` });
}

const { rate, count } = JSON.parse(readFileSync(join(folder, 'load.json'), 'utf8'));
process.stdin.resume();
process.stdout.write(line({ type: 'system', subtype: 'init', session_id: 'bench', model: 'claude-sonnet-4-5' }));
const startedAt = Date.now();
writeFileSync(join(folder, 'started'), String(startedAt));
for (let sent = 0; sent < count; await sleep(1)) {
  const due = Math.min(count, sent + 500, Math.floor(((Date.now() - startedAt) * rate) / 1000));
  let chunk = '';
  while (sent < due) chunk += eventAt(++sent);
  if (chunk && !process.stdout.write(chunk)) await once(process.stdout, 'drain');
}
await sleep(3_600_000);
