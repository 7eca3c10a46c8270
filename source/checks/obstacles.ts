// Tells a fault of the machine from a fault of the code, by what the failed command printed.

import type { Denial, GateResult } from '../model/gates.ts';
import type { Obstacle } from '../model/trial.ts';
import { joinParts } from '../text/markdown.ts';

const LAST_LINES = 15;

const FULL_DISK = /\bENOSPC\b|no space left on device|disk quota exceeded|^The disk is full/im;
/** `git commit` says the first of these whichever program signs. `commit-tree` only passes on the complaint. */
const UNSIGNED =
  /failed to write commit object|gpg failed to sign|cannot run (gpg|ssh-keygen)|commit-tree failed .*(Load key|public key|agent)/;

/** Each captures the program's name. */
const MISSING_PROGRAM = [
  /: (?:line )?\d+: (\S+): not found$/m,
  /: (\S+): command not found$/m,
  /command not found: (\S+)$/m,
  /\b(?:make(?:\[\d+\])?|env): [‘']?([^\s’']+)[’']?: (?:No such file or directory|Command not found)$/m,
  /^error: no such command: `(\S+)`/m,
  /Failed to spawn: `(\S+)`/,
  /python[\d.]*: No module named (\w+)$/m,
];

/** What package managers say when a registry is down or turns them away. A package that it lacks is the code's fault. */
const DEAD_REGISTRY = [
  /^npm (error|ERR!) (code|errno) (ECONN\w+|ENOTFOUND|EAI_AGAIN|ETIMEDOUT|E\w+UNREACH|ERR_SOCKET_TIMEOUT|E40[137]|E429|E5\d\d|\w*CERT\w*)/m,
  /ERR_PNPM_(META_FETCH_FAIL|FETCH_(40[13]|429|5\d\d))/,
  /trouble with your network connection|YN0001: .*RequestError/,
  /(ConnectionRefused|FailedToOpenSocket|ConnectionClosed) downloading/,
  /Retrying \(Retry\(total=0|error sending request for url|All attempts to connect to \S+ failed/,
  /spurious network error|failed to download from `/,
  /\.(mod|zip|info)": (dial tcp|proxyconnect)|\.(mod|zip|info): 5\d\d /,
  // pre-commit fetches its hooks with git.
  /fatal: unable to access '\S+': (Could not resolve host|Failed to connect)/,
  /Could not transfer artifact|error NU1301/,
];
/** In a gate, these may come from the code under test. */
const NO_NETWORK =
  /\b(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ETIMEDOUT|ENETUNREACH)\b|could not resolve host|failure in name resolution|connection (refused|timed out)|failed to connect to|network is unreachable|\b50[23] (Bad Gateway|Service Unavailable)/i;

/** A package that builds itself needs more than the registry, and its failure often looks like one of the network. */
const NATIVE_BUILD = [
  {
    pattern:
      /gyp ERR! stack .*(?:-headers\.tar\.gz|SHASUMS256|nodejs\.org|response downloading)|gyp (?:WARN install got an error|http fetch GET \S+-headers\.tar\.gz attempt)/,
    title: "A native module cannot get Node's headers",
    fix: 'node-gyp downloads them from nodejs.org. Let it reach that, or set npm_config_nodedir to the folder that Node is installed in.',
  },
  {
    pattern: /gyp ERR! (?:find Python|stack Error: not found: \S+)/,
    title: 'A native module cannot be built here',
    fix: 'Install Python, make and a C++ compiler.',
  },
];

const HOW_TO_INSTALL: Record<string, string> = {
  pnpm: 'npm install --global pnpm',
  yarn: 'npm install --global yarn',
  bun: 'npm install --global bun',
  deno: 'npm install --global deno',
  uv: 'pipx install uv',
  poetry: 'pipx install poetry',
  'pre-commit': 'pipx install pre-commit',
  clippy: 'rustup component add clippy',
  fmt: 'rustup component add rustfmt',
};

export type FailedCommand = Pick<GateResult, 'name' | 'run' | 'builtIn' | 'output' | 'failingTests' | 'denial'>;

/** `program` is set if the obstacle is a missing one. */
export function findObstacle(failed: FailedCommand): (Obstacle & { program?: string }) | null {
  const { name, run, builtIn, output, failingTests = [], denial } = failed;
  const ending = output.trimEnd().split('\n').slice(-LAST_LINES).join('\n');
  const evidence = `${name} (\`${run}\`) ended with:\n${ending}`;
  const found = (title: string, fix: string) => ({ title, detail: joinParts(fix, evidence), isDoubtful: true });

  if (denial) {
    const { title, fix } = describeDenial(name, denial, !builtIn);
    return found(title, fix);
  }
  // Tests that ran may print anything.
  if (failingTests.length > 0) return null;
  if (FULL_DISK.test(output)) return found('The disk is full', 'Free some space, or set lanes_dir to another disk.');
  if (builtIn === 'commit' && UNSIGNED.test(ending)) return cannotSign(ending);
  if (builtIn === 'commit' && output.startsWith('merge.verifySignatures')) {
    const fix =
      'Trust your key (for SSH, in gpg.ssh.allowedSignersFile), or run `git config merge.verifySignatures false`.';
    return { ...found('Git would not land a commit that you sign', fix), isDoubtful: false };
  }
  const program = MISSING_PROGRAM.map((pattern) => pattern.exec(ending)?.[1]).find(Boolean);
  // A relative path names a file of the project's.
  if (program && !/^[^/]+\//.test(program)) {
    const how = Object.hasOwn(HOW_TO_INSTALL, program) ? ` (\`${HOW_TO_INSTALL[program]}\`)` : '';
    const fix = `Install it${how} on the PATH that harness starts with, or have "setup" in harness.yaml install it.`;
    return { ...found(`${program} was not found`, fix), program };
  }
  const native = NATIVE_BUILD.find(({ pattern }) => pattern.test(output));
  if (native) return found(native.title, native.fix);
  if (DEAD_REGISTRY.some((pattern) => pattern.test(output)) || (builtIn === 'setup' && NO_NETWORK.test(output)))
    return found(
      'Dependencies cannot be fetched',
      "Check the network, and the registry's address and your login to it.",
    );
  return null;
}

/** Names what the sandbox kept from `who`, and the line of config that allows it. */
export function explainDenial(who: string, denial: Denial, isGate = true): string {
  const { title, fix } = describeDenial(who, denial, isGate);
  return `${title}. ${fix}`;
}

function describeDenial(who: string, { kind, subject, grant, isNewFile }: Denial, isGate: boolean) {
  const doing = { write: 'writing to', read: 'reading', env: 'reading', program: 'using' }[kind];
  const title = `The sandbox keeps ${who} from ${doing} ${subject}`;
  if (grant === null) {
    const where = isGate ? `give the gate ${who} "sandbox: false"` : 'set "sandbox: false"';
    return { title, fix: `If it may run with all your rights, ${where} in harness.yaml.` };
  }
  const entry = /^[\w~/.-]+$/.test(grant) && grant !== '~' ? grant : JSON.stringify(grant);
  const first = isNewFile ? 'create that file and ' : '';
  return { title, fix: `If it should, ${first}add this to harness.yaml: access: { ${kind}: [${entry}] }` };
}

/** For an error of our own calls to git and the file system. */
export function obstacleInError(message: string): Obstacle | null {
  if (FULL_DISK.test(message)) return { title: 'The disk is full', detail: message, isDoubtful: false };
  return UNSIGNED.test(message) ? cannotSign(message) : null;
}

function cannotSign(output: string): Obstacle {
  const fix =
    'Unlock your key in gpg-agent or ssh-agent, since a run cannot ask for its passphrase. ' +
    'Or turn signing off here: `git config commit.gpgSign false`.';
  return { title: 'Git cannot sign a commit', detail: joinParts(fix, output), isDoubtful: false };
}
