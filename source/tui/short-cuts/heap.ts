import { setFlagsFromString } from 'node:v8';

/** Frames leave garbage all day, and V8 would let its heap grow several times over to hold it. */
export function holdHeapDown(): void {
  setFlagsFromString('--heap-growing-percent=20');
  // Before Node 24 the young generation stays small by itself, and a smaller one makes frames slower.
  if (Number.parseInt(process.versions.node, 10) >= 24) setFlagsFromString('--semi-space-growth-factor=1');
}
