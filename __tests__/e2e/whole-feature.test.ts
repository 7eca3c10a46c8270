import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { project } from '../support/project.ts';

const messageOf = (place, id) => place.git('log', '--format=%B', `--grep=^Feature: ${id}`);

test('a hook that refuses the body or the type costs no round', async () => {
  const place = project({ features: [{ id: 'a', title: 'Fix the total' }] });
  place.write({ '.git/hooks/commit-msg': '#!/bin/sh\ngrep -q "^feat: " "$1" && ! grep -q Built "$1"\n' });
  chmodSync(place.path('.git/hooks/commit-msg'), 0o755);
  await place.expectExit(0, 'code');
  expect(place.calls()).toEqual(['lucy a 1', 'peter a 1']);
  expect(messageOf(place, 'a')).toBe('feat: Fix the total\n\nFeature: a');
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
