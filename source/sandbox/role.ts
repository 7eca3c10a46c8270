import type { Route } from '../config/route.ts';
import type { Config } from '../config/schema.ts';
import type { Gate } from '../model/gates.ts';

/** Why a program is run, which decides its environment and what it may reach. */
export interface Role {
  kind: keyof typeof RIGHTS;
  about?: About;
  /** The route, if the program is an agent. It then gets that provider's credential. */
  route?: Route;
  /** What this program needs beyond the rest of its kind. */
  access?: Partial<Config['access']>;
  /** The gate has `sandbox: false`, or the agent uses a sandbox of its own. */
  isExempt?: boolean;
  /** It gets a temporary folder of its own, which is deleted when it ends. The proof always does. */
  hasOwnTemporary?: boolean;
  /** In bytes, for all of its processes together. With one, even Infinity, its memory is watched. */
  memoryLimit?: number;
}

/** Each of these reaches the program as a variable, such as HARNESS_ROUND. */
export interface About {
  persona?: string;
  feature?: string;
  round?: number;
  base?: string;
  lane?: number;
}

export const RIGHTS = {
  editor: { isConfined: true, writesLane: true, keepsTokens: false },
  reader: { isConfined: true, writesLane: false, keepsTokens: false },
  /** Set-up and teardown. */
  setup: { isConfined: true, writesLane: true, keepsTokens: true },
  /** Gates and commit hooks. */
  check: { isConfined: true, writesLane: true, keepsTokens: false },
  /** Tests of code that the proof has broken or reverted. */
  proof: { isConfined: true, writesLane: true, keepsTokens: false },
  /** The user's own shell. */
  shell: { isConfined: false, writesLane: true, keepsTokens: true },
};

export function roleOfGate({ sandbox }: Pick<Gate, 'sandbox'>, about: About, isSetup = false): Role {
  return { kind: isSetup ? 'setup' : 'check', about, isExempt: sandbox === false };
}
