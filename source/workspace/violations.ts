import { posix } from 'node:path';
import { isInside } from '../text/names.ts';
import { addedLines } from './added-lines.ts';
import { type Checkout, type Commits, projectPath } from './checkout.ts';
import { type FileChange, LINK, SUBMODULE } from './history.ts';
import { sizeViolations } from './large-files.ts';
import { type Policy, pathViolation, plainPath, type RunPolicy } from './policy.ts';
import { findSecrets } from './secrets.ts';

const CONFLICT_MARKER = '^(<<<<<<<|>>>>>>>) ';
const ROOT_LOCK =
  /^((package-lock|npm-shrinkwrap)\.json|pnpm-lock\.yaml|(yarn|bun|Cargo|uv|poetry)\.lock|bun\.lockb|go\.work\.sum)$/;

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

/** The project paths, among `changes`, that have more lines matching `pattern` than before. */
export async function filesGaining(
  checkout: Commits,
  { base, commit }: Record<'base' | 'commit', string>,
  changes: FileChange[],
  pattern: string,
): Promise<string[]> {
  const { history } = checkout;
  const count = (text: string) => text.match(new RegExp(pattern, 'gm'))?.length ?? 0;
  // A file that only moved has gained nothing.
  const earlier = new Set(changes.map(({ before }) => before.id));
  const grown = changes.filter(({ added, after }) => added > 0 && !earlier.has(after.id));
  const added = await addedLines(checkout, base, commit, grown);
  const touched = new Set(added.filter(({ text }) => count(text) > 0).map(({ path }) => path));
  const gaining: string[] = [];
  for (const { path, before, after } of grown.filter(({ path }) => touched.has(path))) {
    if (count(await history.textOf(after)) > count(await history.textOf(before)))
      gaining.push(projectPath(checkout, path));
  }
  return gaining;
}
