// A `command` agent that works for a fixed time and notes when: node installs-agent.mjs LOG SECONDS. SECONDS is Lucy's.
import { appendFileSync, writeFileSync } from 'node:fs';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

const [log, seconds] = process.argv.slice(2);
const { persona, feature } = await json(process.stdin);
const TURNS = {
  lucy: { share: 1, reply: { outcome: 'done', summary: 'Built' } },
  peter: { share: 1 / 3, reply: { summary: 'Good', criteria: [{ index: 1, met: true, evidence: 'Seen' }] } },
  amy: { share: 2 / 3, reply: { summary: 'It works' } },
};
const { share, reply } = TURNS[persona];

await sleep(share * seconds * 1000);
// A document passes the gates of any app, whatever its language and test runner.
if (persona === 'lucy') writeFileSync(`NOTE-${feature}.md`, `# Note ${feature}\n`);
appendFileSync(log, `${JSON.stringify([performance.timeOrigin, Date.now()])}\n`);
console.log(JSON.stringify({ type: 'usage', input: 100, cache_write: 0, cache_read: 0, output: 20 }));
console.log(JSON.stringify({ type: 'reply', reply }));
