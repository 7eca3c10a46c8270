import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CLI, median } from '../support.mjs';
import { ours } from './programs.mjs';
import { onStage } from './stage.mjs';

const STEPS = 40;
/** Half a screen, past which each step moves every row. */
const MARGIN = 25;

const AGENT = `
  const { persona } = JSON.parse(require('node:fs').readFileSync(0, 'utf8'));
  const line = (_, index) => \`export const value\${index} = compute('entry', \${index}); // One of many.\\n\`;
  if (persona === 'lucy') require('node:fs').writeFileSync('values.js', Array.from({ length: process.argv[2] }, line).join(''));
  const reply = { outcome: 'done', summary: 'Done', criteria: [{ index: 1, met: true, evidence: 'values.js:1' }] };
  console.log(JSON.stringify({ type: 'reply', reply }));`;

/** The median time from a key to the next line, near the end of a landed diff of this many lines of JavaScript. */
export function diffScrollTime(lines) {
  function prepare({ root, env }) {
    const [agent, config] = [join(root, '../agent.cjs'), join(root, '../diff.yaml')];
    const providers = { writer: { agent: 'command', command: [process.execPath, agent, String(lines)] } };
    writeFileSync(agent, AGENT);
    writeFileSync(
      config,
      JSON.stringify({ providers, default: { provider: 'writer' }, proof: { mode: 'off' }, gates: [] }),
    );
    execFileSync(process.execPath, [CLI, 'code', '--once', '--config', config], { cwd: root, env, stdio: 'pipe' });
  }

  return onStage(ours, { prepare }, async ({ open }) => {
    const terminal = open();
    await terminal.board;
    await terminal.select('g', 1);
    await terminal.press('d', 'value0 ');
    await terminal.press('G', `▸${lines} +`);
    const delays = [];
    for (let line = lines - 1; line >= lines - MARGIN - STEPS; line--) {
      delays.push(await terminal.press('k', `▸${String(line).padStart(String(lines).length)} +`));
      await sleep(50);
    }
    return median(delays.slice(MARGIN));
  });
}
