import { z } from 'zod';
import { on } from '../failures.ts';
import { ForgeError, type TokenLimit } from '../forge.ts';
import type { GitHubApi } from './api.ts';

const NEEDED = {
  'GET /commits/{ref}/check-runs': 'Checks',
  'GET /commits/{ref}/status': 'Commit statuses',
};

/** GitHub lists the rights of a classic token alone, so each is found out by a request that changes nothing. */
export async function checkToken(api: GitHubApi): Promise<TokenLimit[]> {
  const { self, target, base } = await api.repositories();
  const mayRead = (route: string, parameters = {}) =>
    api.request(z.unknown(), route, { ...parameters, per_page: 1 }).then(
      () => true,
      on(['not_permitted', 'not_found'], () => false),
    );

  for (const [route, permission] of Object.entries(NEEDED)) {
    if (await mayRead(route, { ref: target.default_branch })) continue;
    const message =
      `The token cannot read the ${permission.toLowerCase()} of ${target.full_name}, so a red pull request would go unseen. ` +
      `Let it read "${permission}". If GitHub offers a fine-grained token no such permission, use a classic one with the repo scope.`;
    throw new ForgeError({ kind: 'not_permitted', message });
  }
  // A setting that a CI job cannot read may forbid it to open pull requests. This request finds out, and opens none,
  // since its head is its base.
  if (self === null)
    await api
      .request(z.unknown(), 'POST /pulls', { head: base, base, title: 'Checking access' })
      .catch(on(['rejected'], () => null));

  const scopes = self === null ? undefined : await api.client.header('x-oauth-scopes', 'GET /user');
  const limits: TokenLimit[] = [];
  if (!(await mayRead('GET /actions/runs'))) limits.push('reads_no_logs');
  if (scopes && !scopes.split(/, */).includes('workflow')) limits.push('edits_no_workflows');
  return limits;
}
