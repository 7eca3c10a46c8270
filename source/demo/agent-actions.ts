import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { packageFile } from '../package-files.ts';
import { runBlocking } from '../processes/start.ts';

const isWatched = process.argv[2] === 'slow';
const pause = (milliseconds: number) => isWatched && sleep(milliseconds);

export function emit(line: object): void {
  process.stdout.write(`${JSON.stringify(line)}\n`);
}

/** Made-up tokens, in proportion to the text, so that the budget panel has something to show. */
async function spend(text: string): Promise<void> {
  emit({
    type: 'usage',
    input: 1800 + 4 * text.length,
    cache_write: 300,
    cache_read: 14_000,
    output: 120 + text.length,
  });
  await pause(450);
}

export async function say(text: string): Promise<void> {
  emit({ type: 'text', text });
  await pause(12 * text.length);
  await spend(text);
}

export async function read(path: string): Promise<void> {
  emit({ type: 'tool', name: 'Read', detail: path });
  await spend(existsSync(path) ? readFileSync(path, 'utf8') : '');
}

/** Copies a folder of `edits/` into the lane. */
export async function write(edit: string): Promise<void> {
  const folder = packageFile(join('source/demo/edits', edit));
  for (const path of readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) =>
    name.endsWith('.js'),
  )) {
    emit({ type: 'tool', name: existsSync(path) ? 'Edit' : 'Write', detail: path });
    cpSync(join(folder, path), path);
    await spend(readFileSync(path, 'utf8'));
  }
}

export async function runLedger(file: string): Promise<string> {
  emit({ type: 'tool', name: 'Bash', detail: `node src/cli.js ${file}` });
  const { stdout, stderr } = runBlocking(process.execPath, ['src/cli.js', file], { stripFinalNewline: false });
  await spend(stdout + stderr);
  return (stdout + stderr).trim();
}
