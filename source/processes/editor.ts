import { HarnessError } from '../errors.ts';
import { runBlocking } from './start.ts';

/** Opens the file in the user's editor, on this terminal, and returns when they leave it. */
export function editFile(file: string): void {
  const editor = process.env.VISUAL || process.env.EDITOR || 'vi';
  const { failed } = runBlocking('/bin/sh', ['-c', `${editor} "$1"`, 'sh', file], { stdio: 'inherit' });
  if (failed) throw new HarnessError(`The editor, ${editor}, failed. Set $EDITOR to one that works here.`);
}
