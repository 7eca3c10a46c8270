import { existsSync, lstatSync, readdirSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { messageOf } from '../errors.ts';
import { isInside } from '../text/names.ts';
import { foldPath, plainPath } from '../workspace/policy.ts';
import { foldersOf, obstacleAt, sha256 } from './disk.ts';
import type { EditPlan, Operation } from './edit-plan.ts';
import { type PathRules, pathRefusal } from './path-rules.ts';
import { Refusal } from './refusal.ts';
import { replaceText } from './replace-text.ts';

/** One file's bytes before and after; null where there is no file. */
export interface FileEdit {
  path: string;
  before: Buffer | null;
  after: Buffer | null;
}

export interface Guards {
  root: string;
  rules: PathRules;
  /** Paths with uncommitted changes, which may not be touched. */
  dirty: string[];
  allowDelete: boolean;
}

/** Works out every edit in memory, or refuses with all that is wrong. Writes nothing. */
export function prepareEdits({ operations }: EditPlan, guards: Guards): FileEdit[] {
  const { maxOperations } = guards.rules.manifest;
  if (operations.length > maxOperations) {
    throw new Refusal(
      `The plan has ${operations.length} operations, past the limit of ${maxOperations} (maxOperations in --manifest).`,
    );
  }
  const reasons: string[] = [];
  const edits = operations.flatMap((operation) => {
    try {
      return [prepareEdit(operation, guards)];
    } catch (error) {
      reasons.push(error instanceof Refusal ? error.message : `${operation.path} cannot be read: ${messageOf(error)}`);
      return [];
    }
  });
  reasons.push(...clashesAmong(edits.map(({ path }) => path)));
  if (reasons.length > 0) throw new Refusal(...reasons);
  return edits;
}

function clashesAmong(paths: string[]): string[] {
  const seen = new Map<string, string>();
  const clashes: string[] = [];
  for (const path of paths) {
    const twin = seen.get(foldPath(path));
    if (twin === path) clashes.push(`${path} is in the plan more than once.`);
    else if (twin !== undefined) clashes.push(`${twin} and ${path} are one file on many systems.`);
    seen.set(foldPath(path), path);
  }
  for (const path of paths) {
    const file = foldersOf(path).find((folder) => seen.has(foldPath(folder)));
    if (file !== undefined) clashes.push(`${path} needs ${file} to be a folder, and the plan has it as a file.`);
  }
  return clashes;
}

function prepareEdit(operation: Operation, { root, rules, dirty, allowDelete }: Guards): FileEdit {
  const refusal = pathRefusal(operation.path, rules);
  if (refusal !== null) throw new Refusal(refusal);
  const path = plainPath(operation.path);
  const obstacle = obstacleAt(root, path);
  if (obstacle !== null) throw new Refusal(`${path} cannot be changed, since ${obstacle}.`);

  const limit = rules.manifest.maxFileBytes;
  const edit = EDITORS[operation.kind](operation, { root, path, limit });
  const flags = [
    operation.kind === 'delete' && !allowDelete && `${path} would be deleted. Pass --allow-delete to allow it.`,
    dirty.some((entry) => isInside(foldPath(path), foldPath(plainPath(entry)))) &&
      `${path} has uncommitted changes. Commit them, or pass --allow-dirty.`,
  ].filter((reason) => reason !== false);
  if (flags.length > 0) throw new Refusal(flags.join(' '));
  return edit;
}

interface FileToEdit {
  root: string;
  path: string;
  limit: number;
}

const EDITORS: Record<Operation['kind'], (operation: Operation, target: FileToEdit) => FileEdit> = {
  write({ content, expectedSha256, replacements }, target) {
    const { root, path } = target;
    const taken = existingSpelling(root, path);
    if (taken === path)
      throw new Refusal(`${path} already exists, and \`write\` makes only new files: use \`replace\`.`);
    if (taken !== null) throw new Refusal(`${path} and the existing ${taken} are one file on many systems.`);
    if (content === null || expectedSha256 !== null || replacements.length > 0) {
      throw new Refusal(`${path}: \`write\` takes content, and no expectedSha256 or replacements.`);
    }
    return { path, before: null, after: encode(content, target) };
  },
  replace({ content, expectedSha256, replacements }, target) {
    const { path, limit } = target;
    if (content || replacements.length === 0) {
      throw new Refusal(`${path}: \`replace\` takes replacements (or oldText and newText), and no content.`);
    }
    const before = readExpected(expectedSha256, target);
    return { path, before, after: encode(replaceText(path, before, replacements, limit), target) };
  },
  delete: ({ expectedSha256 }, target) => ({
    path: target.path,
    before: readExpected(expectedSha256, target),
    after: null,
  }),
};

/** The file that is there already, as the disk spells it, in this or another letter case. */
function existingSpelling(root: string, path: string): string | null {
  if (existsSync(join(root, path))) return path;
  const alike = (folder: string, name: string) =>
    (lstatSync(join(root, folder)).isDirectory() ? readdirSync(join(root, folder)) : [])
      .filter((entry) => foldPath(entry) === foldPath(name))
      .map((entry) => posix.join(folder, entry));
  return path.split('/').reduce((found, name) => found.flatMap((folder) => alike(folder, name)), ['.'])[0] ?? null;
}

function readExpected(expected: string | null, target: FileToEdit): Buffer {
  const { root, path } = target;
  const stats = lstatSync(join(root, path), { throwIfNoEntry: false });
  if (!stats) throw new Refusal(`${path} does not exist.`);
  checkSize(stats.size, target);
  if (expected === null) throw new Refusal(`${path} has no expectedSha256, which \`replace\` and \`delete\` need.`);
  const bytes = readFileSync(join(root, path));
  if (sha256(bytes) === expected) return bytes;
  throw new Refusal(`${path} has a hash mismatch: expected SHA-256 ${expected}, found ${sha256(bytes)}. Plan again.`);
}

function encode(text: string, target: FileToEdit): Buffer {
  if (/\p{Surrogate}/u.test(text)) throw new Refusal(`${target.path} would hold half a character, which is not UTF-8.`);
  checkSize(Buffer.byteLength(text), target);
  return Buffer.from(text);
}

function checkSize(size: number, { path, limit }: FileToEdit): void {
  if (size > limit) {
    throw new Refusal(`${path} is ${size} bytes, past the limit of ${limit} (maxFileBytes in --manifest).`);
  }
}
