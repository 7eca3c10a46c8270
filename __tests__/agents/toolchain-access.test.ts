import { readdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { isRegistry, prepareCaches } from '../../source/sandbox/toolchains.ts';
import { installProgram } from '../support/configured.ts';
import { scratch } from '../support/scratch.ts';

test("the registries are the public ones and the user's mirrors, and none that the project names", () => {
  const { env } = scratch({
    '.npmrc': 'registry=https://project.test/',
    '../home/.npmrc': '\uFEFF# https://comment.test\r\n@shop:registry=https://me:word@Scoped.test:8443/npm/\r\n',
    '../home/.yarnrc/folder': '',
  });
  const variables = { ...env, GOPROXY: 'https://go.test,direct', DATABASE_URL: 'https://data.test' };
  const hosts = ['pypi.org', 'scoped.test', 'go.test', 'pypi.org.test', 'project.test', 'comment.test', 'data.test'];
  expect(hosts.filter((host) => isRegistry(host, variables))).toEqual(['pypi.org', 'scoped.test', 'go.test']);
});

test('caches are made where the installed tools are told to keep them, and for no other tool', () => {
  const place = scratch({ '../home/.npmrc': '\uFEFFcache = ~/own cache\r\n' });
  installProgram(place, 'cargo');
  const caches = prepareCaches({ ...place.env, CARGO_HOME: join(place.home, 'rust') });
  const named = caches.map((folder) => relative(place.home, folder)).filter((folder) => folder !== 'Library/Caches');
  expect(named).toEqual(['.cache', 'own cache', 'rust/registry', 'rust/git']);
  expect(readdirSync(join(place.home, 'rust'))).toEqual(['git', 'registry']);
});
