import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/;
const LICENCE_FILE = /^(licen[cs]e|copying|notice)/i;

/** The licence of every library that has code in the bundle, given esbuild's metafile. */
export function bundledLicences({ outputs }) {
  const folders = Object.values(outputs)
    .flatMap(({ inputs }) => Object.entries(inputs))
    .filter(([, { bytesInOutput }]) => bytesInOutput > 0)
    .flatMap(([path]) => PACKAGE_FOLDER.exec(path)?.[0] ?? []);
  const notices = new Set([...new Set(folders)].map(noticeOf).sort());
  return ['harness bundles these libraries, each under its own licence.', ...notices].join(`\n\n${'='.repeat(80)}\n`);
}

function noticeOf(folder) {
  const { name, version, license, author, repository } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const texts = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && LICENCE_FILE.test(entry.name))
    .map((entry) => readFileSync(join(folder, entry.name), 'utf8').trim());
  if (!license && texts.length === 0) throw new Error(`${name} states no licence, so it cannot be bundled.`);
  // A few libraries name their licence and ship no copy of it.
  const credit = [author?.name ?? author, repository?.url ?? repository].filter(Boolean).join('\n');
  return [`${name} ${version} (${license ?? 'see below'})`, ...(texts.length > 0 ? texts : [credit])].join('\n\n');
}
