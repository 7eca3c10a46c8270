import { createHash } from 'node:crypto';
import { chmodSync, lstatSync, readdirSync, readFileSync, readlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { onTestFinished } from 'vitest';
import { CLI } from '../support/scratch.ts';

export const hashOf = (content) => createHash('sha256').update(content).digest('hex');

export const write = (path, content = 'new\n') => ({ kind: 'write', path, content });
export const remove = (path, content) => ({ kind: 'delete', path, expectedSha256: hashOf(content) });
export const replace = (path, content, oldText, newText) => ({
  kind: 'replace',
  path,
  expectedSha256: hashOf(content),
  oldText,
  newText,
});
export const planOf = (...operations) => ({ schemaVersion: 1, goal: 'Tidy up', summary: 'Tidies up.', operations });
export const gated = (run) => ({ 'harness.yaml': { gates: [{ name: 'check', run }] } });

/** Every file, link and folder but git's, with its bytes and mode. */
export function treeOf(root, folder = '') {
  const names = readdirSync(join(root, folder)).filter((name) => name !== '.git');
  const entries = names.flatMap((name) => {
    const [path, file] = [join(folder, name), join(root, folder, name)];
    const stats = lstatSync(file);
    if (stats.isSymbolicLink()) return [[path, { link: readlinkSync(file) }]];
    if (stats.isDirectory()) return [[path, 'folder'], ...Object.entries(treeOf(root, path))];
    return [[path, { mode: stats.mode & 0o7777, bytes: readFileSync(file, 'latin1') }]];
  });
  return Object.fromEntries(entries);
}

/** Saves a file beside the project, and gives its path. */
export function outside(place, name, content) {
  place.write({ [`../${name}`]: content });
  return join(place.base, name);
}

export function installProgram(place, name, script) {
  writeFileSync(join(place.bin, name), `#!/bin/sh\n${script}\n`);
  chmodSync(join(place.bin, name), 0o755);
}

export async function changeWith(place, ...args) {
  const file = join(place.base, 'report.json');
  const result = await place.harness('change', '--report', file, ...args);
  return { ...result, report: JSON.parse(readFileSync(file, 'utf8')) };
}

export function change(place, plan, ...args) {
  return changeWith(place, '--plan-input', outside(place, 'plan.json', plan), ...args);
}

/** The CLI, left running. */
export function start(place, ...args) {
  const options = { cwd: place.root, env: place.env, extendEnv: false, reject: false, stdin: 'ignore' };
  const child = execa(process.execPath, [CLI, ...args], options);
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await child;
  });
  return child;
}
