import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { CLI, repository } from '../../support/scratch.ts';
import { serve } from './agents.ts';
import { installed, KEY } from './offline.mjs';

test('the installed stop hook sends Claude Code back once for an untested change, and does not loop', async () => {
  const place = repository({ 'package.json': { scripts: { test: 'node --test' } } });
  await place.harness('skills', 'install', '--stop-hook');
  place.commit();
  writeFileSync(join(place.bin, 'harness'), `#!/bin/sh\nexec node "${CLI}" "$@"\n`, { mode: 0o755 });
  const server = await serve(place, [
    { write: { path: place.path('tax.js'), content: 'exports.tax = 2;\n' } },
    { text: 'Done.' },
  ]);
  const env = { ...place.env, ANTHROPIC_BASE_URL: server.url, ANTHROPIC_API_KEY: KEY };
  const flags = ['-p', 'Add a tax.', '--permission-mode', 'acceptEdits'];
  await execa(installed('claude'), flags, { cwd: place.root, env, extendEnv: false, stdin: 'ignore' });

  const turns = server.requests.filter(({ isTitle }) => !isTitle).map(({ body }) => JSON.stringify(body.messages));
  expect(turns.map((turn) => turn.includes('Unproven. The change adds or edits no test.'))).toEqual([
    false,
    false,
    true,
  ]);
  expect(turns[2]).not.toContain('--accept');
});
