import { vi } from 'vitest';
import { roleOfTurn } from '../../../source/agents/role.ts';
import { configSchema } from '../../../source/config/schema.ts';
import { startProcess } from '../../../source/processes/start.ts';
import { rulesFor } from '../../../source/sandbox/grants.ts';
import { confined } from '../../../source/sandbox/machine.ts';
import { runTurn, turnRequest } from '../streams/turn.ts';

/**
 * A turn in the role and under the rules that a run would give it, with the project as its lane. `sandbox` is the config's.
 * `within` starts it from outside the sandbox, since nothing can be mounted from inside.
 */
export async function runConfined(place, { sandbox: setting = 'auto', within = [], env: added = {}, ...settings }) {
  const [config, own] = [configSchema.parse({ sandbox: setting }), { ...place.env, ...added }];
  const { role, sandbox } = roleOfTurn(config, turnRequest({ cwd: place.root, ...settings }), own);
  const lane = { project: place.root, writable: [place.root], privateFiles: async () => ({ hidden: [], shown: [] }) };
  // The tests' own temporary folder holds the scratch HOME, and must not be the one that the sandbox opens.
  vi.stubEnv('TMPDIR', '/tmp');
  try {
    const rules = sandbox === 'ours' && (await rulesFor({ place: lane, role, config, env: own, temporary: '/tmp' }));
    const start = (program, args, options) => {
      const asked = { program, args, env: options.env };
      const actual = rules ? confined(rules, asked) : asked;
      const [first, ...rest] = [...within, actual.program, ...actual.args];
      return startProcess(first, rest, { ...options, cwd: place.root, env: actual.env });
    };
    return await runTurn(place, { ...settings, env: own, sandbox, start });
  } finally {
    vi.unstubAllEnvs();
  }
}
