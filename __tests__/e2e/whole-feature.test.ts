import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { project } from '../support/project.ts';

const messageOf = (place, id) => place.git('log', '--format=%B', `--grep=^Feature: ${id}`);

test('the receipt and the commit describe every round, whether or not Lucy gives an overview', async () => {
  const place = project({
    features: ['old', 'new'],
    script: {
      lucy({ feature, round }, { write }) {
        if (round < 3) write(`${feature}.txt`, `round ${round}`);
        const summary = ['Built the server.', 'Closed the socket.', 'No change, as asked.'][round - 1];
        const added = { overview: round > 1 ? 'A server that closes.' : null, commit_type: round > 1 ? 'test' : 'fix' };
        const notes = round === 1 ? 'Port 80 needs root.' : null;
        return { outcome: 'done', summary, notes, ...(feature === 'new' && added) };
      },
      peter({ round }, { allMet }) {
        const findings = [
          { severity: 'minor', title: 'In the path', path: 'old.txt:21' },
          { severity: 'minor', title: 'By itself', path: 'old.txt', line: 3 },
        ];
        return { criteria: allMet, findings: round < 3 ? [{ severity: 'major', title: 'Leaks' }] : findings };
      },
    },
  });
  await place.expectExit(0, 'code');

  expect(messageOf(place, 'old')).toBe(
    'feat: Feature old\n\nBuilt the server. Closed the socket.\n\nPort 80 needs root.\n\nFeature: old',
  );
  expect(messageOf(place, 'new')).toBe(
    'fix: Feature new\n\nA server that closes.\n\nPort 80 needs root.\n\nFeature: new',
  );
  const { model, attention } = await place.receipt('old');
  expect(model).toMatchObject({ summary: 'Built the server.\nClosed the socket.', notes: 'Port 80 needs root.' });
  expect(model.rounds[2].summary).toBe('No change, as asked.');
  expect(attention).toMatchObject([
    { kind: 'finding', path: 'old.txt', line: 21 },
    { kind: 'finding', path: 'old.txt', line: 3 },
  ]);
  expect(place.turns('peter')[2].prompt).toMatch(/Built the server.*No change, as asked.*Port 80/s);
});

test('a hook that refuses the body or the type costs no round', async () => {
  const place = project({ features: [{ id: 'a', title: 'Fix the total' }] });
  place.write({ '.git/hooks/commit-msg': '#!/bin/sh\ngrep -q "^feat: " "$1" && ! grep -q Built "$1"\n' });
  chmodSync(place.path('.git/hooks/commit-msg'), 0o755);
  await place.expectExit(0, 'code');
  expect(place.calls()).toEqual(['lucy a 1', 'peter a 1']);
  expect(messageOf(place, 'a')).toBe('feat: Fix the total\n\nFeature: a');
});

test('the stronger route takes large features and those that failed twice, and the receipt splits the cost', async () => {
  const place = project({
    features: ['hard', 'easy', 'stuck', { id: 'big', estimated_complexity: 'large' }],
    config: { personas: { lucy: { model: 'small', stronger: { model: 'big' } } } },
    script: {
      lucy({ feature, round }, { write, sh }) {
        if (feature === 'stuck' && round < 3) return { outcome: 'done' };
        if (feature === 'hard' && round < 3) write('red', `round ${round}`);
        else sh('rm -f red');
      },
      peter: ({ feature, round }) => (feature === 'stuck' && round < 3 ? { criteria: [] } : undefined),
    },
  });
  await place.expectExit(0, 'code');
  const played = place.journal().filter(({ type, actor }) => type === 'step_started' && actor === 'lucy');
  expect(played.map(({ model }) => model).join(' ')).toBe('small small big small small small big big');

  expect((await place.receipt('hard')).measured.models).toMatchObject([
    { persona: 'lucy', model: 'small', stronger: false, rounds: [1, 2], usage: { counted: 260 } },
    { persona: 'lucy', model: 'big', stronger: true, rounds: [3], usage: { counted: 130 } },
    { persona: 'peter', rounds: [3], usage: { counted: 130 } },
  ]);
  const { stdout } = await place.harness('report', 'hard');
  expect(stdout).toContain('lucy: scripted (big), the stronger route · round 3 · 130 tokens');
});

test('a stronger route that could not play is found before any turn', async () => {
  const providers = { remote: { agent: 'command', command: ['sh'], token_env: 'REMOTE_TOKEN' } };
  const place = project({ config: { providers, personas: { lucy: { stronger: { provider: 'remote' } } } } });
  expect((await place.expectExit(2, 'code')).stderr).toContain('REMOTE_TOKEN');
  const { stdout, stderr } = await place.harness('doctor', '--no-call', '--quick');
  expect(stdout + stderr).toMatch(/stronger: remote.*REMOTE_TOKEN/s);
  expect(place.calls()).toEqual([]);

  expect((await place.expectExit(2, 'config', 'set', 'personas.lucy.stronger.provider', 'nobody')).stderr).toContain(
    'nobody',
  );
  expect((await place.expectExit(2, 'config', 'set', 'personas.peter.stronger.model', 'big')).stderr).toContain(
    'only Lucy',
  );
  await place.expectExit(0, 'config', 'set', 'personas.lucy.stronger.provider', 'scripted');
});
