import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Gate } from '../config/schema.ts';
import { readText } from '../text/read-text.ts';
import type { Folder, Toolchain } from './toolchains/folder.ts';
import { detectNode } from './toolchains/node.ts';
import { detectCargo, detectDotnet, detectGo, detectGradle, detectMake, detectMaven } from './toolchains/others.ts';
import { detectPython } from './toolchains/python.ts';

const DETECTORS = [detectNode, detectPython, detectCargo, detectGo, detectMaven, detectGradle, detectDotnet];

/** The setup and gates that the project's own files imply. Make counts only where nothing else gives a gate. */
export function detectChecks(root: string): { setup: string | null; gates: Gate[] } {
  const names = readdirSync(root).sort();
  const folder: Folder = {
    root,
    names,
    has: (...wanted) => wanted.some((name) => names.includes(name)),
    read: (name) => (readText(join(root, name)) ?? '').replace(/^\uFEFF/, ''),
  };
  const found = DETECTORS.flatMap((detect) => detect(folder) ?? []);
  const gated = found.filter(({ gates }) => Object.keys(gates).length > 0);
  const toolchains = gated.length > 0 ? gated : [detectMake(folder)];
  return {
    setup: found.flatMap(({ setup }) => setup ?? []).join(' && ') || null,
    gates: toolchains.flatMap((toolchain) => gatesOf(toolchain, toolchains.length > 1)),
  };
}

function gatesOf({ name: prefix, gates }: Toolchain, isOneOfSeveral: boolean): Gate[] {
  return Object.entries(gates).map(([name, run]) => ({
    name: isOneOfSeveral ? `${prefix}-${name}` : name,
    run,
    timeout_seconds: 1800,
    when: 'round',
  }));
}
