// One turn of a scripted agent, for scripted-agent.mjs in its own process and for the simulation in the test's.
import { execSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const DEFAULTS = {
  scout: () => ({ guide: 'A guide.' }),
  jeff: () => ({ proposal: 'The proposal.' }),
  robin: (_, { sprint }) => ({ plan: 'The plan.', sprint: sprint('Alpha', 'Beta', 'Gamma') }),
  neo: () => ({ summary: 'Sound.' }),
  lucy({ feature, round }, { write }) {
    write(`${feature.replace(/\W/g, '-')}.txt`, `round ${round}\n`);
    return { outcome: 'done', summary: `Built ${feature}` };
  },
  peter: (_, { allMet }) => ({ summary: 'Good.', criteria: allMet }),
  amy: () => ({ summary: 'It works.' }),
};

/** `turn` is the request, with the agent's `cwd`, `env` and `pid`. The test's marks are files in `folder`. */
export async function playTurn(turn, script, { folder, emit, exit, signal = undefined }) {
  const { cwd, env, pid } = turn;
  const tools = {
    emit,
    exit,
    folder,
    sleep: (milliseconds) => sleep(milliseconds, null, { signal }),
    exists: (file) => existsSync(resolve(cwd, file)),
    read: (file) => readFileSync(resolve(cwd, file), 'utf8'),
    sh: (command) => execSync(command, { cwd, env, encoding: 'utf8' }),
    write(file, text) {
      mkdirSync(dirname(resolve(cwd, file)), { recursive: true });
      writeFileSync(resolve(cwd, file), text);
    },
    /** Lets the test know that the turn has got this far. */
    mark: (name) => writeFileSync(join(folder, name), String(pid)),
    async until(name) {
      while (!existsSync(join(folder, name))) await tools.sleep(20);
    },
    sprint: (...titles) => ({
      name: 'Sprint',
      goal: 'A goal',
      features: titles.map((title) => ({ key: title, title, acceptance_criteria: [`${title} works`] })),
    }),
    allMet: Array.from({ length: 20 }, (_, position) => ({ index: position + 1, met: true, evidence: 'Seen' })),
  };
  emit({ type: 'text', text: `${turn.persona} is at work` });
  emit({ type: 'usage', input: 100, cache_write: 10, cache_read: 1000, output: 20 });
  emit({ type: 'reply', reply: (await script[turn.persona]?.(turn, tools)) ?? DEFAULTS[turn.persona](turn, tools) });
}
