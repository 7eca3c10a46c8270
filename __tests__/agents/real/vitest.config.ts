import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    root: resolve(import.meta.dirname, '../../..'),
    include: ['__tests__/agents/real/*.test.ts'],
    setupFiles: ['source/node-20.ts'],
    // Sandboxes leave the temporary folders writable, so a HOME there would hide what they refuse a real one.
    env: { TMPDIR: statSync('/').uid === process.getuid?.() ? '/home' : homedir() },
    testTimeout: 240_000,
    maxWorkers: 3,
  },
});
