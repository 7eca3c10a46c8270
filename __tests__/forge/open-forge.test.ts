import { chmodSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { configSchema } from '../../source/config/schema.ts';
import { apiUrlOf } from '../../source/forge/github/api.ts';
import { locateForge } from '../../source/forge/location.ts';
import { openForge } from '../../source/forge/open-forge.ts';
import { scratch } from '../support/scratch.ts';

const settingsOf = (forge = {}) => configSchema.parse({ forge }).forge;
const GITHUB = 'git@github.com:me/shop.git';

describe('the location', () => {
  test.each([
    ['https://github.com/me/shop.js', 'https://github.com/us/shop.git'],
    ['https://me:secret@GitHub.com/me/shop.js.git/', 'https://GitHub.com/us/shop.git'],
    ['git@github.com:me/shop.js.git', 'git@github.com:us/shop.git'],
    ['ssh://git@ssh.github.com:443/me/shop.js.git', 'ssh://git@ssh.github.com:443/us/shop.git'],
  ])('is found from %s', (remoteUrl, upstreamUrl) => {
    const location = locateForge(settingsOf(), remoteUrl);
    expect(location).toMatchObject({ kind: 'github', url: 'https://github.com', pushedTo: 'me/shop.js' });
    expect(location.gitUrlOf('us/shop')).toBe(upstreamUrl);
  });

  test('needs only the kind on another host, also under a folder', () => {
    const location = locateForge(settingsOf({ kind: 'gitea' }), 'http://example.com:3000/git/me/shop.git');
    expect(location).toMatchObject({ url: 'http://example.com:3000/git', pushedTo: 'me/shop' });
  });

  test.each([
    ['https://github.com.example.com/me/shop', 'Set forge.kind in'],
    ['https://github.com@example.com/me/shop', 'Set forge.kind in'],
    ['/srv/github.com/me/shop.git', 'Set forge.kind, forge.url, forge.repository in'],
  ])('is not guessed from %s', (remoteUrl, fix) => {
    expect(() => locateForge(settingsOf(), remoteUrl)).toThrow(fix);
  });

  test("gives the address of GitHub's API", () => {
    expect(['https://github.com', 'https://us.ghe.com', 'https://example.com'].map(apiUrlOf)).toEqual([
      'https://api.github.com',
      'https://api.us.ghe.com',
      'https://example.com/api/v3',
    ]);
  });
});

describe('the token', () => {
  /** Opening sends no request. */
  async function secretFor(forge, remoteUrl, variables, { hasGh = true } = {}) {
    const place = scratch();
    if (hasGh) {
      writeFileSync(
        join(place.bin, 'gh'),
        '#!/bin/sh\n[ -z "$GH_TOKEN" ] || exec echo "$GH_TOKEN"\necho "gh-$1-$2-$4"\n',
      );
      chmodSync(join(place.bin, 'gh'), 0o755);
    }
    const env = { ...place.env, ...variables };
    return (await openForge({ settings: settingsOf(forge), remoteUrl, env, cacheFolder: place.root })).secret;
  }
  const all = { MINE: 'from-mine', GH_TOKEN: 'from-gh-token', GITHUB_TOKEN: 'from-github-token' };

  test.each([
    [all, 'from-mine'],
    [{ ...all, MINE: '' }, 'from-gh-token'],
    [{ GITHUB_TOKEN: 'from-github-token\r\n' }, 'from-github-token'],
    [{}, 'gh-auth-token-github.com'],
  ])('comes from the first place that has one: %j', async (variables, token) => {
    expect((await secretFor({ token_env: 'MINE' }, GITHUB, variables)).token).toBe(token);
  });

  const enterprise = { GH_ENTERPRISE_TOKEN: 'from-enterprise', GITHUB_ENTERPRISE_TOKEN: 'from-second-enterprise' };

  test.each([
    ['example.com', { ...all, ...enterprise }, 'from-enterprise'],
    ['example.com', { ...all, ...enterprise, GH_ENTERPRISE_TOKEN: '' }, 'from-second-enterprise'],
    ['example.com', all, 'gh-auth-token-example.com'],
    ['us.ghe.com.example.com', { ...all, ...enterprise }, 'from-enterprise'],
    ['us.ghe.com', { ...all, ...enterprise }, 'from-gh-token'],
    ['github.com', enterprise, 'gh-auth-token-github.com'],
  ])('for GitHub on %s is the one that gh would take from %j', async (host, variables, token) => {
    expect((await secretFor({ kind: 'github' }, `https://${host}/me/shop`, variables)).token).toBe(token);
  });

  test("of github.com goes to a company's own server only if the config names it", async () => {
    const open = (forge) => secretFor({ kind: 'github', ...forge }, 'git@example.com:me/shop', all, { hasGh: false });
    await expect(open({})).rejects.toThrow('Set GH_ENTERPRISE_TOKEN or GITHUB_ENTERPRISE_TOKEN, or run');
    expect((await open({ token_env: 'GH_TOKEN' })).token).toBe('from-gh-token');
  });

  test.each([
    [{ kind: 'gitea' }, 'https://example.com/me/shop'],
    [{ kind: 'gitea' }, GITHUB],
    [{ kind: 'github', url: 'https://example.com' }, GITHUB],
    [{ kind: 'github', url: 'https://github.com' }, 'git@example.com:me/shop'],
  ])("is never GitHub's for %j with the remote %s", async (forge, remoteUrl) => {
    await expect(secretFor(forge, remoteUrl, all)).rejects.toThrow(/no token .* forge.token_env/);
    await expect(secretFor({ ...forge, token_env: 'GH_TOKEN' }, remoteUrl, all)).rejects.toThrow(/goes only to/);
    expect((await secretFor({ ...forge, token_env: 'MINE' }, remoteUrl, all)).token).toBe('from-mine');
  });

  test('is asked for when it is missing, and not quoted when it is malformed', async () => {
    await expect(secretFor({}, GITHUB, {}, { hasGh: false })).rejects.toThrow('Set GH_TOKEN or GITHUB_TOKEN, or run');
    await expect(secretFor({}, GITHUB, { GH_TOKEN: 'top\nsecret' })).rejects.toThrow(/^(?!.*secret).*GH_TOKEN holds/s);
  });

  test('is withheld under every name that it has', async () => {
    const { variables } = await secretFor({ token_env: 'MINE' }, GITHUB, {
      ...all,
      REGISTRY: 'https://from-mine@host',
    });
    expect(variables).toEqual(expect.arrayContaining(['MINE', 'GH_TOKEN', 'GITHUB_TOKEN', 'REGISTRY']));
    expect(variables).not.toContain('PATH');
  });
});
