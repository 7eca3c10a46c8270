// A packed file is already built, and npm warns on installing one that still has a `prepare` script.
import { copyFileSync, readFileSync, renameSync, writeFileSync } from 'node:fs';

const [MANIFEST, SPARE] = ['package.json', 'package.json.orig'];

if (process.argv[2] === 'restore') renameSync(SPARE, MANIFEST);
else {
  copyFileSync(MANIFEST, SPARE);
  const manifest = JSON.parse(readFileSync(MANIFEST, 'utf8'));
  delete manifest.scripts.prepare;
  writeFileSync(MANIFEST, `${JSON.stringify(manifest, null, 2)}\n`);
}
