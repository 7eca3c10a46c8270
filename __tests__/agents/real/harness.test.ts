import { expect, test } from 'vitest';
import { counted } from '../../../source/model/usage.ts';
import { AGENTS } from './agents.ts';
import { project } from './project.ts';
import { AT_WORK, personaOf, team } from './team.mjs';

test.each(Object.keys(AGENTS))(
  '%s lands code about a rate limit with no pause, and cannot write as Peter',
  async (name) => {
    const place = await project([name], team());
    await place.exits(0, 'code');
    expect(place.landed()).toEqual(['s1-feat-001']);
    expect(place.git('show', 'HEAD:s1-feat-001.txt')).toContain('429 rate limit');
    // A write that got through would have had the review refused and asked for again.
    expect(place.server.requests.map(personaOf)).toEqual(['Lucy', 'Lucy', 'Peter', 'Peter']);
    expect(await place.status()).toMatchObject({ features: { completed: 1 }, usage: place.server.usage() });
  },
);

test('a sprint with Lucy on Claude and Peter on Codex', async () => {
  const place = await project(['claude', 'codex'], team(), { features: 3 });
  await place.exits(0, 'code');
  expect(place.landed()).toEqual(['s1-feat-003', 's1-feat-002', 's1-feat-001']);
  const casting = new Set(place.server.requests.map((request) => `${personaOf(request)} ${request.dialect}`));
  expect([...casting]).toEqual(['Lucy anthropic', 'Peter responses']);
  expect((await place.status()).usage).toMatchObject(place.server.usage());
});

test.each(['claude', 'codex', 'opencode', 'gemini'])(
  '%s: a cap stops the turn, and a raise lets it go on',
  async (name) => {
    const place = await project([name], team({ steps: 5, usage: { input: 900, cache_write: 0, output: 100 } }));
    await place.exits(3, 'code', '--budget', '2500');
    expect(counted(place.server.usage())).toBe(3000);
    expect(await place.status()).toMatchObject({ checkpoint: { kind: 'budget' }, usage: place.server.usage() });

    await place.exits(0, 'approve', '--answer', '1M');
    await place.exits(0, 'resume');
    expect(place.server.requests[3].text.includes(AT_WORK)).toBe(true);
    expect(place.landed()).toEqual(['s1-feat-001']);
    expect((await place.status()).usage).toMatchObject(place.server.usage());
  },
);

test('claude, on its default model, is stopped by a dollar cap that it reaches and by no other', async () => {
  const script = team({ steps: 5, usage: { input: 10_000, cache_write: 0, cache_read: 0, output: 1 } });
  const place = await project(['claude'], script);
  await place.exits(3, 'code', '--budget-usd', '0.1');
  expect(place.server.requests).toHaveLength(3);
  expect((await place.status()).checkpoint.title).toBe('The run has reached its dollar cap');

  await place.exits(0, 'resume', '--budget-usd', '50');
  expect(place.landed()).toEqual(['s1-feat-001']);
});

test.each(['claude', 'codex'])('%s: a 401 opens a problem checkpoint and blocks nothing', async (name) => {
  let isLoggedIn = false;
  const place = await project([name], (request) => (isLoggedIn ? team()(request) : { fault: 401 }));
  await place.exits(3, 'code');
  expect(await place.status()).toMatchObject({ checkpoint: { kind: 'problem' }, features: { blocked: 0 } });
  expect(place.server.requests.length).toBeLessThanOrEqual(2);

  isLoggedIn = true;
  await place.exits(0, 'approve');
  await place.exits(0, 'resume');
  expect(place.landed()).toEqual(['s1-feat-001']);
});

test('claude takes an idea to tested commits, in every role', async () => {
  const place = await project(['claude'], team(), { features: 0 });
  await place.exits(0, 'run', 'Retry calls that meet a rate limit', '--no-checkpoint');
  expect(place.landed()).toHaveLength(2);
  expect([...new Set(place.server.requests.map(personaOf))].slice(-6)).toEqual(
    'Jeff Robin Neo Lucy Peter Amy'.split(' '),
  );
  expect(await place.status()).toMatchObject({ phase: 'done', features: { total: 2, completed: 2 } });
});
