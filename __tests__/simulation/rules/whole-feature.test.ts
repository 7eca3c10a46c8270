import { expect, test } from 'vitest';
import { simulate } from '../scripted/simulate.ts';

const messageOf = (place, id) =>
  place
    .commits()
    .find(({ message }) => message.includes(`Feature: ${id}`))
    .message.trimEnd();

test('the receipt and the commit describe every round, whether or not Lucy gives an overview', async () => {
  const place = simulate({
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

test('the stronger route takes large features and those that failed twice, and the receipt splits the cost', async () => {
  const place = simulate({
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
