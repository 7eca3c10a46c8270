import { availableParallelism } from 'node:os';
import { configDefaults, defineConfig } from 'vitest/config';

/** The folders of `__tests__` that make up each suite. A test in any other folder is in the `unit` suite. */
const SUITES = {
  smoke: ['smoke'],
  e2e: ['e2e', 'change'],
  workspace: ['workspace'],
  proof: ['proof'],
  forge: ['forge'],
};
/** These install from a registry, and have their own configs. */
const APART = ['agents/real', 'package'];

/** In CI several suites share the cores, so everything gets longer before it counts as hung. */
const WAIT_MS = process.env.CI ? 300_000 : 60_000;

const testsIn = (folder) => `__tests__/${folder}/**/*.test.{ts,tsx}`;

const suite = (name, include, exclude = []) => ({
  test: {
    name,
    include,
    exclude: [...configDefaults.exclude, ...exclude],
    globalSetup: name === 'forge' ? ['__tests__/support/gitea-server.ts'] : [],
    setupFiles: ['source/node-20.ts'],
    // No test mocks a module, so a worker can keep what it has imported for the next file.
    isolate: false,
    testTimeout: 2 * WAIT_MS,
    hookTimeout: 2 * WAIT_MS,
    expect: { poll: { timeout: WAIT_MS } },
  },
});

export default defineConfig({
  test: {
    projects: [
      suite('unit', ['__tests__/**/*.test.{ts,tsx}'], [...Object.values(SUITES).flat(), ...APART].map(testsIn)),
      ...Object.entries(SUITES).map(([name, folders]) => suite(name, folders.map(testsIn))),
    ],
    // Tests of time limits and retries mostly wait, so one worker a core would leave cores idle.
    maxWorkers: Math.ceil(availableParallelism() * 1.5),
  },
});
