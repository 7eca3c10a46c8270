import { resolve } from 'node:path';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    root: resolve(import.meta.dirname, '../../..'),
    include: ['__tests__/agents/real/*.test.ts'],
    setupFiles: ['source/node-20.ts'],
    testTimeout: 240_000,
    maxWorkers: 3,
  },
});
