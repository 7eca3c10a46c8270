// A `command` agent for first-run.mjs. Feature T1 adds a comment to a source file, and T2 breaks a function in it.
import { readFileSync, writeFileSync } from 'node:fs';
import { json } from 'node:stream/consumers';

const { file, find, replace } = JSON.parse(process.argv[2]);
const { persona, feature } = await json(process.stdin);

if (persona === 'lucy') {
  const text = readFileSync(file, 'utf8');
  const comment = `${file.endsWith('.py') ? '#' : '//'} A note.${text.includes('\r\n') ? '\r\n\r\n' : '\n\n'}`;
  writeFileSync(file, feature === 'T1' ? comment + text : text.replace(find, () => replace));
}
// The reviewer passes everything, so only the gates can stop the break.
const reply = persona === 'lucy' ? { outcome: 'done' } : { criteria: [{ index: 1, met: true, evidence: `${file}:1` }] };
console.log(JSON.stringify({ type: 'reply', reply: { summary: 'Done.', ...reply } }));
