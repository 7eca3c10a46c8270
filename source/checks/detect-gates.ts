import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Gate } from '../model/gates.ts';
import { detectNode } from './toolchains/node.ts';
import { detectCargo, detectDotnet, detectGo, detectGradle, detectMake, detectMaven } from './toolchains/others.ts';
import { detectPython } from './toolchains/python.ts';
import type { ProjectFolder, Toolchain } from './toolchains/toolchain.ts';

const DETECTORS = [detectNode, detectPython, detectCargo, detectGo, detectMaven, detectGradle, detectDotnet];

/** The setup and gates that the project's own files imply. Make counts only where nothing else gives a gate. */
export function detectChecks(root: string): { setup: string | null; gates: Gate[] } {
  const names = readdirSync(root).sort();
  const folder: ProjectFolder = {
    root,
    names,
    has: (...wanted) => wanted.some((name) => names.includes(name)),
    read: (name) => readLoosely(join(root, name)),
  };
  const found = DETECTORS.flatMap((detect) => detect(folder) ?? []);
  const gated = found.filter(({ gates }) => Object.keys(gates).length > 0);
  const toolchains = gated.length > 0 ? gated : [detectMake(folder)];
  return {
    setup: (gated.length > 0 ? gated : found).flatMap(({ setup }) => setup ?? []).join(' && ') || null,
    gates: toolchains.flatMap((toolchain) => gatesOf(toolchain, toolchains.length > 1)),
  };
}

/** Only ASCII keywords are looked for, so a file in another encoding is no reason to refuse the project. */
function readLoosely(file: string): string {
  return statSync(file, { throwIfNoEntry: false })?.isFile() ? new TextDecoder().decode(readFileSync(file)) : '';
}

function gatesOf({ name: prefix, gates }: Toolchain, isOneOfSeveral: boolean): Gate[] {
  return Object.entries(gates).map(([name, run]) => ({
    name: isOneOfSeveral ? `${prefix}-${name}` : name,
    run,
    timeout_seconds: 1800,
    when: 'round',
  }));
}
