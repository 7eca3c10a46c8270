// harness.yaml is committed, so the schema that it names must be at the same path on every machine.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CONFIG_FILE } from '../config/layers.ts';
import { packageFile } from '../package-files.ts';
import { DATA_FOLDER, type Project } from '../storage/project.ts';
import { readText } from '../text/read-text.ts';
import { writeText } from '../text/write-text.ts';

const SCHEMA_FILE = 'harness.schema.json';
const SCHEMA_PATH = `${DATA_FOLDER}/${SCHEMA_FILE}`;

export const SCHEMA_LINE = `# yaml-language-server: $schema=${SCHEMA_PATH}`;

/** Puts this release's schema where the config points, if it does. */
export function placeSchema({ root }: Project): void {
  if (!readText(join(root, CONFIG_FILE))?.includes(SCHEMA_PATH)) return;
  const schema = readFileSync(packageFile(`${process.env.HARNESS_DIST ?? 'dist'}/${SCHEMA_FILE}`), 'utf8');
  if (readText(join(root, SCHEMA_PATH)) !== schema) writeText(join(root, SCHEMA_PATH), schema);
}
