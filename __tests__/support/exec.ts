import { runGate } from '../../source/checks/run-gate.ts';
import { configSchema } from '../../source/config/schema.ts';
import { execIn } from '../../source/sandbox/exec.ts';

/** As `lane.exec`, in a scratch project and with its environment as the user's. */
export function execAt({ root, env }, { config = {}, supervisor = undefined } = {}) {
  const place = {
    directory: root,
    project: root,
    writable: [root],
    ports: [],
    environment: (inherited) => inherited,
    privateFiles: async () => ({ hidden: [], shown: [] }),
  };
  return (role, command) => execIn(place, { config: configSchema.parse(config), supervisor, env }, role, command);
}

export function runGateAt(place, gate, { supervisor = undefined, ...options } = {}) {
  return execAt(place, { supervisor })({ kind: 'check' }, (launcher) => runGate(gate, { launcher, ...options }));
}
