import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:net';
import { join, relative } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { goFlagsIn } from '../../source/checks/result-caches.ts';
import { loginsOf } from '../../source/sandbox/logins.ts';
import { confinedVariables, freeTestRunnerPorts, prepareCaches } from '../../source/sandbox/toolchains.ts';
import { installProgram } from '../support/configured.ts';
import { scratch } from '../support/scratch.ts';
import { skipUnless } from '../support/tools.ts';

const PROGRAMS = 'pnpm corepack yarn bun deno uv go cargo rustup java dotnet pipenv hatch pdm'.split(' ');

test("no cache holds a tool's settings, a login or a folder that goes on PATH", () => {
  const place = scratch({ '../home/.cargo/.package-cache': '', '../home/.composer/cache/file': '' });
  for (const program of PROGRAMS) installProgram(place, program);
  const caches = prepareCaches(place.env);
  const closed = [
    ...['.cargo/bin', '.cargo/config.toml', '.rustup/settings.toml', '.rustup/toolchains', '.bun/bin', 'go/bin'],
    ...['.local/share/pnpm/pnpm', '.m2/settings.xml', '.gradle/gradle.properties', '.composer/auth.json'],
    ...['.dotnet/tools', '.nuget/NuGet', '.local/bin'],
  ].map((path) => join(place.home, path));
  const isOpen = (path: string) => caches.some((cache) => `${path}/`.startsWith(`${cache}/`));
  expect([...closed, ...loginsOf(place.env)].filter(isOpen)).toEqual([]);
  expect(caches.map((path) => relative(place.home, path))).toEqual(
    expect.arrayContaining(['.rustup/update-hashes', '.cargo/.package-cache', '.composer/cache']),
  );
  expect(existsSync(join(place.home, '.gem'))).toBe(false);
});

test("lanes share no build server, and the user's own variables hold", () => {
  const env = { HOME: '/home/me', JUST_TEMPDIR: '/mine', GRADLE_OPTS: '-Xmx1g' };
  const [first, second] = ['/lanes/1', '/lanes/2'].map((lane) => ({ ...env, ...confinedVariables(env, lane, '/tmp') }));
  expect(first).toMatchObject({
    JUST_TEMPDIR: '/mine',
    GRADLE_OPTS: '-Dorg.gradle.daemon=false -Xmx1g',
    CHROME_CONFIG_HOME: '/home/me/.cache/harness/tools/chrome',
  });
  expect(first).not.toEqual(second);
});

test('an empty XDG variable counts as not set, so the caches are open and no tool writes into the lane', () => {
  const place = scratch({ '../home/.config/go/env': 'GOFLAGS=-tags=mine\n' });
  const env = { HOME: place.home, PATH: place.bin };
  const empty = { ...env, XDG_CACHE_HOME: '', XDG_CONFIG_HOME: '', XDG_DATA_HOME: '', XDG_STATE_HOME: '' };
  expect(prepareCaches(empty)).toContain(join(place.home, '.cache'));
  expect(confinedVariables(empty, '/lanes/1', '/tmp')).toMatchObject({
    CHROME_CONFIG_HOME: join(place.home, '.cache/harness/tools/chrome'),
  });
  if (process.platform === 'linux') expect(goFlagsIn(empty)).toBe('-tags=mine');
});

test("a test runner's port is offered to the proof only while nothing listens on it", async () => {
  skipUnless(process.platform === 'linux', 'only Linux tells what is listening');
  const [port, ...others] = freeTestRunnerPorts();
  const server = createServer().listen(port, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  expect(others).toContain(9885);
  expect(freeTestRunnerPorts()).not.toContain(port);
});
