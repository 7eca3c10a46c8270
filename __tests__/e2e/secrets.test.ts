import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { githubToken, letters } from '../support/made-up-secrets.ts';
import { project } from '../support/project.ts';

const [IN_FILE, IN_SHELL, IN_GIT] = ['file', 'shell', 'git'].map((seed) => letters(seed, 20));
const ANY_SECRET = new RegExp([IN_FILE, IN_SHELL, IN_GIT, githubToken()].join('|'));

/** Lucy finds the values in the file `values`, beside her script. */
function projectWithSecrets(options) {
  const files = { '.gitignore': '.env\n', 'api/.env': `STRIPE_KEY=${IN_FILE}\n` };
  const place = project({ files, ...options });
  place.env.DEPLOY_TOKEN = IN_SHELL;
  place.git('remote', 'add', 'origin', `https://me:${IN_GIT}@git.test/shop.git`);
  place.write({ [`${place.base}/values`]: [IN_FILE, IN_SHELL, IN_GIT, githubToken()].join('\n') });
  return place;
}

const everyRef = (place) => place.git('log', '--all', '--reflog', '--patch');

test('secrets go back to Lucy by file and line, and reach no branch, prompt or stored file', async () => {
  const place = projectWithSecrets({
    script: {
      async lucy({ round }, { read, write, sh, emit, folder, mark, until }) {
        const values = read(`${folder}/values`);
        if (round === 1) {
          write('README.md', `Keys\n${values}\n`);
          write('deploy.pem', 'key');
          emit({ type: 'text', text: values.split('\n').slice(0, 3).join() });
        } else {
          mark('sent back');
          await until('looked');
          sh('rm deploy.pem; echo STRIPE_KEY=your-key-here > README.md');
        }
        return { outcome: 'done', summary: `I used ${values}` };
      },
    },
  });
  const run = place.start('code');
  await place.reached('sent back');
  expect(everyRef(place)).not.toMatch(ANY_SECRET);
  expect(everyRef(place)).not.toContain('deploy.pem');
  place.release('looked');
  expect((await run).exitCode).toBe(0);

  expect(place.turns('lucy')[1].prompt.match(/\S+ (holds|is) a secret[^.]*/g)).toEqual([
    'deploy.pem is a secret file, which lands only if the user lists it under policy',
    'README.md:2 holds a secret: it is from STRIPE_KEY in api/',
    "README.md:4 holds a secret: it is from password_1 in git's config",
    'README.md:3 holds a secret: it is from DEPLOY_TOKEN in the environment',
    "README.md:5 holds a secret: secretlint's github rule recognises it",
  ]);
  expect(place.landed()).toEqual(['a']);
  expect(everyRef(place) + place.turns().map(({ prompt }) => prompt)).not.toMatch(ANY_SECRET);
  expect([IN_FILE, IN_SHELL, IN_GIT, githubToken()].flatMap(place.filesWith)).toEqual([
    place.path('api/.env'),
    place.path('.git/config'),
  ]);
});

test('work with a secret outlasts a kill, a block and a prune, on no branch', async () => {
  const place = projectWithSecrets({
    script: {
      async lucy({ round }, { read, write, exists, folder, mark, until }) {
        if (!exists('config.js')) {
          write('config.js', `kept\n${read(`${folder}/values`)}`);
          mark('written');
          await until('never');
        }
        if (round === 1) return { outcome: 'blocked', summary: 'I need a key.' };
        write('config.js', read('config.js').split('\n')[0]);
        return { outcome: 'done', summary: 'Done.' };
      },
    },
  });
  const run = place.start('code');
  await place.reached('written');
  run.kill('SIGKILL');
  await run;
  await place.harness('resume');
  expect(place.statuses()).toEqual({ a: 'blocked' });
  expect(everyRef(place)).not.toMatch(ANY_SECRET);

  place.git('gc', '-q', '--prune=now');
  // A shell of the user's has the whole work, and what it saves stays off the branch too.
  place.write({ '../shell': '#!/bin/sh\ntest -e config.js && touch by-hand.txt\n' });
  chmodSync(place.path('../shell'), 0o755);
  place.env.SHELL = place.path('../shell');
  await place.expectExit(0, 'open', 'a');
  expect(place.git('diff', '--name-only', 'HEAD...harness/a')).toBe('by-hand.txt');
  await place.expectExit(0, 'retry', 'a');
  await place.expectExit(0, 'code');
  expect([place.read('config.js'), place.landed()]).toEqual(['kept', ['a']]);
  expect(everyRef(place)).not.toMatch(ANY_SECRET);
});

test("only set-up gets a password from git's global config or its variables", async () => {
  const dump = (name) => `git config --list > "$HOME/../${name}.config"`;
  const place = projectWithSecrets({
    config: { setup: dump('setup'), gates: [{ name: 'test', run: dump('gate') }] },
    script: {
      lucy: (_turn, { sh, write, folder }) => void write(`${folder}/lucy.config`, sh('git config --list; env')),
    },
  });
  const [inGlobal, inVariable] = ['global', 'variable'].map((seed) => letters(seed, 20));
  place.git('config', '--global', `url.https://me:${inGlobal}@git.test/.insteadOf`, 'https://git.test/');
  Object.assign(place.env, {
    GIT_CONFIG_COUNT: '1',
    GIT_CONFIG_KEY_0: 'http.extraHeader',
    GIT_CONFIG_VALUE_0: `Authorization: Bearer ${inVariable}`,
  });
  await place.expectExit(0, 'code');
  const held = (name) =>
    [inGlobal, inVariable, IN_GIT, 'user.name'].filter((text) => place.read(`../${name}.config`).includes(text));
  expect(['setup', 'gate', 'lucy'].map(held)).toEqual([
    [inGlobal, inVariable, 'user.name'],
    ['user.name'],
    ['user.name'],
  ]);
});
