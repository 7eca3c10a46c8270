import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { locate, repository } from '../../support/scratch.ts';
import { AGENTS, serve } from './agents.ts';
import { GATES, projectFiles } from './team.mjs';

/** A project in which the first agent plays everyone, but for Peter if a second is named. */
export async function project([first, reviewer = first], script, { features = 1, ...config } = {}) {
  const place = repository(projectFiles(features));
  symlinkSync(locate('tee'), join(place.bin, 'tee'));
  const server = await serve(place, script);
  const providers = {};
  const routeTo = (name) => {
    const { route, env } = AGENTS[name](server.url);
    Object.assign(place.env, env);
    providers[name] = {
      agent: route.agent,
      command: route.command,
      base_url: route.baseUrl,
      token_env: route.tokenEnv,
    };
    return { provider: name, model: route.model ?? undefined };
  };
  const routes = { default: routeTo(first), personas: { peter: routeTo(reviewer) } };
  place.write({ 'harness.yaml': { providers, ...routes, gates: GATES, ...config } });
  place.commit('Configure');
  return {
    ...place,
    server,
    status: async () => JSON.parse((await place.harness('status', '--json')).stdout),
    landed: () => place.git('log', '--format=%(trailers:key=Feature,valueonly)').split('\n').filter(Boolean),
    async exits(code, ...args) {
      const { exitCode, stdout, stderr } = await place.harness(...args);
      expect(exitCode, `${stdout}\n${stderr}`).toBe(code);
      return stdout + stderr;
    },
  };
}
