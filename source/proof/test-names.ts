import { roleOfFile } from '../checks/file-roles.ts';
import { lacking, testsIn } from './change.ts';
import { contentsOf, parseCode } from './code.ts';

/** The tests that are new or changed between two versions of a file. Null if the file cannot be parsed. */
export function namesOfNewTests(path: string, oldText: string | null, text: string | null): string[] | null {
  if (text === null) return [];
  const [old, now] = [oldText === null ? null : parseCode(path, `${oldText}\n`), parseCode(path, `${text}\n`)];
  if (!now) return null;
  const role = roleOfFile(path, contentsOf(now), { text: '', paths: [] });
  const files = [{ path, role, isAdded: oldText === null, isDeleted: false, old, now, withOldSettings: null }];
  return lacking(testsIn(files, 'now'), testsIn(files, 'old')).map(({ name }) => name || 'A test with a computed name');
}
