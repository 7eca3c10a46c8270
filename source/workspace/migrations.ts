// Two migrations with one number merge without a conflict, and most test suites never notice.

import { posix } from 'node:path';
import { isTestFile } from '../checks/file-roles.ts';
import type { Work } from '../model/attempt.ts';
import type { MigrationClash } from '../model/events.ts';
import { type Commits, projectPath } from './checkout.ts';
import { literal } from './git.ts';
import { ABSENT } from './history.ts';

/** Flyway's versions have parts, and its undo scripts have their own letter. */
const FLYWAY = /^([VUB])(\d+(?:[._]\d+)*)(?:__(.*))?\.\w+$/;
const NUMBERED = /^()(\d+(?:\.\d+)*)(?:[._-](.*))?$/;
const TIMESTAMP = /^([1-9]\d{5}|(19|20)\d\d[._-]\d\d)/;
/** One migration may have a file for each direction, database or language. */
const VARIANT =
  /^(up|down|do|undo|rollback|revert|postgres(ql)?|pg|mysql|mariadb|sqlite3?|mssql|oracle|sql|cql|[cm]?[jt]s|json|ya?ml)$/;
const MIGRATION_FILE = /\.(sql|cql|py|rb|php|go|rs|exs|java|kt|cs|[cm]?[jt]s|xml|ya?ml|json)$/i;
const MIGRATION_FOLDER = /migrat|(^|\/)(evolutions|alembic|db\/changelog)(\/|$)/i;
const OTHER_NUMBERS =
  /(^|\/)(docs?|examples?|seeds?|seeders|queries|reports|views|models|[\w-]*init(db)?(\.d)?)(\/|$)/i;

interface MigrationFile {
  folder: string;
  /** The file, or the folder that holds its up and down. */
  entry: string;
  number: string;
  /** The same for the two halves of a pair. */
  name: string;
}

function readEntry(folder: string, entry: string): MigrationFile | null {
  const flyway = FLYWAY.exec(entry);
  const [, letter, digits, rest = ''] = flyway ?? NUMBERED.exec(entry) ?? [];
  if (digits === undefined || (!flyway && TIMESTAMP.test(entry))) return null;
  const number = digits.split(/[._]/).map((part) => part.replace(/^0+(?=\d)/, ''));
  const words = rest.toLowerCase().split(/[._-]+/);
  const name = words.filter((word) => !VARIANT.test(word)).join('_');
  return { folder, entry, number: `${letter}${number.join('.')}`, name };
}

function migrationAt(path: string): MigrationFile | null {
  const folder = posix.dirname(path);
  const isSql = /\.[sc]ql$/i.test(path) && !OTHER_NUMBERS.test(folder);
  const isMigration = isSql || (MIGRATION_FOLDER.test(folder) && !/(^|\/)docs?\//.test(path));
  if (!isMigration || !MIGRATION_FILE.test(path) || isTestFile(path, null)) return null;
  // Diesel and Prisma give each migration a folder. Numbered files in a release's folder are numbered apart.
  const hasOwnFolder = /^(up|down|migration)\./.test(posix.basename(path));
  const place = hasOwnFolder ? folder : path;
  return readEntry(posix.dirname(place), posix.basename(place));
}

/** A folder of scripts may use its numbers for steps, with several files in each. */
function sharesNumbers(files: MigrationFile[]): boolean {
  return (
    new Set(files.map(({ number, name }) => `${number} ${name}`)).size > new Set(files.map(({ number }) => number)).size
  );
}

/** Each added migration whose number an older one has. `all` has the paths that would land. */
export function clashesAmong(added: string[], all: string[]): MigrationClash[] {
  const older = all.filter((path) => !added.includes(path)).flatMap((path) => migrationAt(path) ?? []);
  const fresh = added.flatMap((path) => migrationAt(path) ?? []);
  const clashes = fresh.flatMap(({ folder, entry, number, name }) => {
    const siblings = older.filter((other) => other.folder === folder);
    const same = siblings.filter((other) => other.number === number);
    if (!same[0] || same.some((other) => other.name === name)) return [];
    // Django lets two migrations share a number once a third has merged them.
    const isAllowed = entry.endsWith('.py')
      ? fresh.some((other) => other.folder === folder && /^\d+_merge(_.*)?\.py$/.test(other.entry))
      : !MIGRATION_FOLDER.test(folder) && sharesNumbers(siblings);
    if (isAllowed) return [];
    return { path: posix.join(folder, entry), older: posix.join(folder, same[0].entry) };
  });
  // A migration that is a folder comes once for each of its files.
  return [...new Map(clashes.map((clash) => [clash.path, clash])).values()];
}

export async function findMigrationClashes(
  checkout: Commits,
  base: string,
  commit: string,
  unmerged: Work[],
): Promise<MigrationClash[]> {
  const addedIn = async (from: string, to: string) =>
    (await checkout.history.changes(from, to)).filter(({ before }) => before.mode === ABSENT).map(({ path }) => path);
  const added = await addedIn(base, commit);
  const folders = new Set(added.flatMap((path) => migrationAt(path)?.folder ?? []));
  if (folders.size === 0) return [];
  const all = await checkout.git.list(['ls-tree', '-r', '-z', '--name-only', commit, '--', ...literal([...folders])]);
  const shown = (paths: string[]) => paths.map((path) => projectPath(checkout, path));
  const clashes = clashesAmong(shown(added), shown(all));
  for (const work of unmerged) {
    // Git may have pruned its commit, if the user deleted the branch.
    const theirs = await addedIn(work.base, work.commit).catch(() => []);
    for (const clash of clashesAmong(shown(added), shown([...all, ...theirs])))
      if (!clashes.some(({ path }) => path === clash.path)) clashes.push({ ...clash, unmerged: work.branch });
  }
  return clashes;
}
