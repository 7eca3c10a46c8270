import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { actionsRunner, WORKFLOWS } from '../../support/act.ts';
import { scratch } from '../../support/scratch.ts';
import { requires, skipUnless } from '../../support/tools.ts';
import { hosted } from './support.ts';

const LABELLED = ['issues', { label: { name: 'agent' } }];

async function withIssues(count) {
  const { place, forge } = await hosted('gitea', { features: null, settings: { token_env: 'GITEA_TOKEN' } });
  const runner = actionsRunner(place, forge);
  for (let number = 1; number <= count; number++)
    await forge.colleague.label(await forge.stranger.openIssue({ title: `Add tea ${number}` }), 'agent');
  const secrets = { HARNESS_TOKEN: forge.maintainer.token };
  const run = (event, payload, variables = {}) => runner.run(WORKFLOWS.Issues, event, payload, { secrets, variables });
  return { place, forge, runner, run };
}

test("actionlint finds nothing in the manual's workflows", async () => {
  const [actionlint, { root, write }] = [requires('actionlint'), scratch()];
  expect(Object.keys(WORKFLOWS)).toEqual(['Prove', 'Issues']);
  write(WORKFLOWS);
  expect((await execa(actionlint, Object.keys(WORKFLOWS), { cwd: root, reject: false, all: true })).all).toBe('');
});

test('a pull request is proved with no secret, and its gaps are annotated and summed up', async () => {
  const files = { 'package.json': { type: 'module' }, 'ship.js': 'export const ship = (kilos) => kilos + 3;\n' };
  const config = { gates: [{ name: 'test', run: 'node --test' }] };
  const { place, forge } = await hosted('gitea', { features: null, files, config });
  await forge.colleague.push('express', {
    'ship.js': `${files['ship.js']}export function express(kilos) {\n  return kilos * 9;\n}\n`,
    'ship.test.js':
      "import test from 'node:test';\nimport { ship } from './ship.js';\ntest('ships', () => void ship(1));\n",
  });
  const event = { pull_request: { base: { ref: 'main' }, head: { ref: 'express' } } };
  const { jobs, log } = await actionsRunner(place, forge).run(WORKFLOWS.Prove, 'pull_request', event);
  expect(jobs, log).toEqual({ prove: 'failure' });
  expect(log).toMatch(/::warning file=ship\.js,line=3,title=harness%3A not run::/);
  expect(log).toMatch(/Summary - ## harness prove\s+Unproven/);
});

test('five issues get five jobs and pull requests, once, and a review gets one answer', {
  timeout: 900_000,
}, async () => {
  const { place, forge, runner, run } = await withIssues(6);
  await forge.stranger.editIssue(6, { body: 'FOREIGN edit' });
  const first = await run(...LABELLED);
  const builds = [1, 2, 3, 4, 5].map((number) => [`build-${number}`, 'success']);
  expect(first.jobs, first.log).toEqual({ list: 'success', ...Object.fromEntries(builds) });
  expect(first.log).toContain('Issue 6 is left out');
  const pulls = await forge.pullRequests();
  expect(pulls.map(({ body }) => body.split('\n')[0]).sort()).toEqual([1, 2, 3, 4, 5].map((n) => `Closes #${n}`));
  expect(JSON.parse(runner.artifact('issue-3/receipts.json')).features).toMatchObject([{ id: 'issue-3' }]);
  expect(runner.artifact('issue-3/report.html')).toContain('Add tea 3');
  expect(place.turns()).toHaveLength(10);

  expect((await run(...LABELLED)).jobs).toEqual({ list: 'success' });
  expect(place.turns()).toHaveLength(10);

  const [pull] = pulls;
  await forge.colleague.review(pull.number, {
    lines: [{ path: `${pull.branch.split('/')[1]}.txt`, line: 1, body: 'More' }],
  });
  const review = { pull_request: { head: { ref: pull.branch, repo: { full_name: forge.settings.repository } } } };
  const reply = { issue: { pull_request: { url: 'there' } }, comment: { id: 1 } };
  for (const event of [
    ['pull_request_review', review],
    ['issue_comment', reply],
  ]) {
    const { jobs, log } = await run(...event);
    expect(jobs, log).toEqual({ follow: 'success' });
  }
  expect([(await place.replies(pull)).length, place.turns().length]).toEqual([1, 12]);
  expect(runner.artifact('follow-ups/receipts.md')).toContain(`pr-${pull.number}-1`);
  expect(JSON.stringify(place.turns())).not.toMatch(new RegExp(`FOREIGN|${forge.maintainer.token}`));
});

test('a job refuses an issue that a stranger edited after the matrix was listed', async () => {
  const { place, forge, runner } = await withIssues(1);
  await forge.stranger.editIssue(1, { body: 'FOREIGN edit' });
  const listed = WORKFLOWS.Issues.replace(/issues: .*steps\.list.*/, "issues: '[1]'");
  const { jobs, log } = await runner.run(listed, ...LABELLED, { secrets: { HARNESS_TOKEN: forge.maintainer.token } });
  expect([jobs, place.turns()], log).toEqual([{ list: 'success', build: 'failure' }, []]);
  expect(log).toContain('someone without write access edited it afterwards');
});

test("no shell sees the action's inputs, and the runner obeys nothing that a command prints", async () => {
  const { place, forge } = await hosted('gitea');
  const hostile = '-$(touch "$ARTIFACTS/run") `x` * \'\n::warning::obeyed';
  const step = (given) => ({ uses: 'your-org/harness@v0.2.0', with: given, 'continue-on-error': true });
  const steps = [
    { uses: 'actions/checkout@v4' },
    step({ args: 'report "$HOME; *"' }),
    step({ args: 'report', text: hostile }),
    step({ args: 'report "open' }),
  ];
  const workflow = stringify({ on: 'push', jobs: { inputs: { 'runs-on': 'ubuntu-latest', steps } } });
  const { log, entries } = await actionsRunner(place, forge).run(workflow, 'push');
  for (const id of ['$HOME; *', hostile.split('\n')[0]]) expect(log).toContain(`There is no receipt for ${id}`);
  const obeyed = entries.filter(({ command }) => ['warning', 'error'].includes(command)).map(({ arg }) => arg);
  expect(obeyed).toEqual([expect.stringContaining('with every quote closed')]);
});

const SWEEP = Array.from({ length: Number(process.env.HARNESS_KILLS ?? 0) }, (_, position) => String(position + 1));

test.for(SWEEP.length > 0 ? SWEEP : ['pushed', 'pull_request_opened'])(
  'a job that is killed at moment %s leaves one pull request, once it has run again',
  async (moment) => {
    const { forge, run } = await withIssues(1);
    const preload = `--import ${join(import.meta.dirname, 'kill-at.mjs')}`;
    const killed = await run(...LABELLED, { NODE_OPTIONS: preload, KILL_AT: moment, KILL_IN: 'code' });
    const isKilled = killed.log.includes('Killed at ');
    skipUnless(isKilled || killed.jobs.build !== 'success' || SWEEP.length === 0, 'The job has fewer moments');
    expect([isKilled, killed.jobs.build], killed.log).toEqual([true, 'failure']);
    const { jobs, log } = await run(...LABELLED);
    expect(Object.values(jobs), log).not.toContain('failure');
    expect(await forge.pullRequests()).toHaveLength(1);
  },
);
