import { posix } from 'node:path';
import { isInside } from '../text/names.ts';
import { type Checkout, type Commits, projectPath } from './checkout.ts';
import { literal } from './git.ts';
import { type FileChange, LINK, SUBMODULE } from './history.ts';
import { sizeViolations } from './large-files.ts';
import { type Policy, pathViolation, plainPath, type RunPolicy } from './policy.ts';
import { findSecrets } from './secrets.ts';

const CONFLICT_MARKER = '^(<<<<<<<|>>>>>>>) ';
const ROOT_LOCK =
  /^((package-lock|npm-shrinkwrap)\.json|pnpm-lock\.yaml|(yarn|bun|Cargo|uv|poetry)\.lock|bun\.lockb|go\.work\.sum)$/;
const MOST_PATHSPECS = 200;

export async function findViolations(
  checkout: Checkout,
  base: string,
  commit: string,
  policy: RunPolicy,
): Promise<string[]> {
  const changes = await checkout.history.changes(base, commit);
  const sentences: string[] = [];
  for (const change of changes) {
    const sentence = placeViolation(checkout, change.path, policy) ?? (await kindViolation(checkout, change));
    if (sentence) sentences.push(sentence);
  }
  const [secrets, large, marked] = await Promise.all([
    findSecrets(checkout, base, commit, policy),
    sizeViolations(checkout, changes),
    filesGaining(checkout, { base, commit }, changes, CONFLICT_MARKER),
  ]);
  return [
    ...sentences,
    ...secrets.map(({ sentence }) => sentence),
    ...large,
    ...marked.map((path) => `${path} still holds conflict markers.`),
  ];
}

function placeViolation(checkout: Checkout, path: string, policy: Policy): string | null {
  const shown = projectPath(checkout, path);
  if (path.startsWith(checkout.prefix)) {
    const roots = policy.allowed_roots.map((root) => (/^\.\.(\/\.\.)*$/.test(plainPath(root)) ? '.' : root));
    return pathViolation(shown, { ...policy, allowed_roots: roots }, 'allowed');
  }
  // The policy speaks from the project's folder, so it is restated from the top of the repository.
  const fromTop = (rule: string) => plainPath(posix.join(checkout.prefix, rule));
  const rules = policy.protected.map((rule) => (rule.includes('/') || !rule.includes('*') ? fromTop(rule) : rule));
  const broken = pathViolation(path, { allowed_roots: ['.'], protected: rules }, 'allowed');
  if (broken) return broken.replace(path, () => shown);
  const isRootLock = ROOT_LOCK.test(posix.basename(path)) && isInside(checkout.prefix, posix.dirname(path));
  if (isRootLock || policy.allowed_roots.some((root) => isInside(path, fromTop(root)))) return null;
  return `${shown} is outside the project and its allowed roots (${policy.allowed_roots.join(', ')}).`;
}

async function kindViolation(checkout: Checkout, { path, after }: FileChange): Promise<string | null> {
  const shown = projectPath(checkout, path);
  if (after.mode === SUBMODULE) {
    return `${shown} is a submodule, and a commit made in it here would exist nowhere else. Put it back as it was.`;
  }
  if (after.mode !== LINK) return null;
  const target = await checkout.history.textOf(after);
  const reached = posix.join(posix.dirname(path), target, '/');
  // After a name that is itself a link, `..` can lead anywhere.
  const climbsLate = target
    .replace(/^(\.\.?(\/+|$))*/, '')
    .split('/')
    .includes('..');
  const leaves =
    posix.isAbsolute(target) || climbsLate || reached.startsWith('../') || !reached.startsWith(checkout.prefix);
  return leaves ? `${shown} is a link to ${target}, which leaves the project.` : null;
}

/** The project paths, among `changes`, that have more lines matching `pattern` than before. Git and JavaScript both read it. */
export async function filesGaining(
  checkout: Commits,
  { base, commit }: Record<'base' | 'commit', string>,
  changes: FileChange[],
  pattern: string,
): Promise<string[]> {
  const { git, history } = checkout;
  const grown = changes.filter(({ added }) => added > 0);
  if (grown.length === 0) return [];
  const paths = grown.length > MOST_PATHSPECS ? [] : literal(grown.map(({ path }) => path));
  const search = ['diff-tree', '-r', '-z', '--name-only', '--no-renames', '--no-textconv', `-G${pattern}`];
  const touched = new Set(await git.list([...search, base, commit, '--', ...paths]));
  const count = (text: string) => text.match(new RegExp(pattern, 'gm'))?.length ?? 0;
  const gaining: string[] = [];
  for (const { path, before, after } of grown) {
    // A file that only moved has gained nothing.
    if (!touched.has(path) || changes.some((other) => other.before.id === after.id)) continue;
    if (count(await history.textOf(after)) > count(await history.textOf(before)))
      gaining.push(projectPath(checkout, path));
  }
  return gaining;
}
