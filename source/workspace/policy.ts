import { posix, win32 } from 'node:path';
import picomatch from 'picomatch';
import { isInside } from '../text/names.ts';

export interface Policy {
  allowed_roots: string[];
  /** Files, folders or globs, from the project's root. A glob with no slash matches at any depth. */
  protected: string[];
}

export interface RunPolicy extends Policy {
  /** Files that a feature may change though they look secret or hold a secret. Written as `protected` is. */
  allow: string[];
  /** Values that no change may add. */
  secrets?: KnownSecret[];
}

export interface KnownSecret {
  value: string;
  /** A clause that says why it is one, such as "it is from API_KEY in .env". */
  origin: string;
}

const SECRET_NAMES = [
  /^\.env([._-].*)?(?<![._-](example|sample|template))$/,
  /^id_(rsa|dsa|ecdsa|ed25519)$/,
  /^(secrets\.json|credentials|credentials\.json)$/,
  /^appsettings\.(production|development|local)\.json$/,
  /\.(pem|key|pfx|p12|snk)$/,
];

const TEST_FOLDER = /(^|\/)_*(tests?|specs?|fixtures?|testdata)_*\//i;

/** Every file of a project is put to the same few globs, and compiling one costs far more than running it. */
const matchers = new Map<string, (path: string) => boolean>();

/** Why this project path is off limits, as a sentence; null if it is not. */
export function pathViolation(path: string, policy: Policy, secrets: 'refused' | 'allowed' = 'refused'): string | null {
  if (/^[a-z]:/i.test(path) || win32.isAbsolute(path)) {
    return `${path} is an absolute path, and paths must be relative to the project.`;
  }
  if (path.split(/[\\/]/).includes('..')) return `${path} holds "..", and paths must stay inside the project.`;
  const plain = plainPath(path);
  if (secrets === 'refused' && isSecret(plain)) return `${path} is a secret file, which no setting allows.`;
  const guard = policy.protected.find((pattern) => isCoveredBy(plain, plainPath(pattern)));
  if (guard !== undefined) return `${path} is protected by the rule "${guard}".`;
  // Roots alone keep their letter case: where `SRC` and `src` are two folders, allowing one must not allow the other.
  if (policy.allowed_roots.some((root) => isInside(plain, plainPath(root)))) return null;
  return `${path} is outside the allowed roots (${policy.allowed_roots.join(', ') || 'none'}).`;
}

/** With forward slashes, and no `./`, doubled, leading or trailing slash. The project itself is `.`. */
export function plainPath(path: string): string {
  return posix.normalize(path.replaceAll('\\', '/')).replace(/^\/|\/$/g, '') || '.';
}

/** Equal for two spellings that macOS or Windows takes for one path. */
export function foldPath(path: string): string {
  return path.normalize('NFC').toLowerCase();
}

export function isSecret(path: string): boolean {
  const name = foldPath(posix.basename(path));
  return SECRET_NAMES.some((pattern) => pattern.test(name));
}

/** Without git, nothing says which files are private, so their names decide. Keys among the tests are test data. */
export function staysOutOfSnapshot(path: string): boolean {
  const isTestData = TEST_FOLDER.test(path) && !foldPath(posix.basename(path)).startsWith('.env');
  return isSecret(path) && !isTestData;
}

export function isAllowed(path: string, allow: string[]): boolean {
  return allow.some((rule) => isCoveredBy(path, plainPath(rule)));
}

function isCoveredBy(path: string, pattern: string): boolean {
  const [folded, rule] = [foldPath(path), foldPath(pattern)];
  if (isInside(folded, rule)) return true;
  const glob = picomatch.scan(rule).isGlob && !rule.includes('/') ? `**/${rule}` : rule;
  const matches = matchers.get(glob) ?? picomatch([glob, `${glob}/**`], { dot: true, nonegate: true });
  matchers.set(glob, matches);
  return matches(folded);
}
