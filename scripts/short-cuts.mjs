import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';

const FOLDER = join(import.meta.dirname, '../source/tui/short-cuts');

/** Ink's three hottest helpers get quicker stand-ins, which alone import the real ones. See docs/performance.md. */
export const shortCuts = {
  name: 'short-cuts',
  setup(bundler) {
    bundler.onResolve({ filter: /^(string-width|@alcalzone\/ansi-tokenize)$/ }, ({ path, importer }) => {
      const standIn = join(FOLDER, `${basename(path)}.ts`);
      return importer === standIn ? null : { path: standIn };
    });
    bundler.onResolve({ filter: /^\.\/line-update\.js$/ }, () => ({ path: join(FOLDER, 'line-update.ts') }));
    // Given `fetch`, Ink's layout engine loads Node's whole HTTP client to read a data: URL.
    bundler.onLoad({ filter: /yoga-wasm-base64-esm\.js$/ }, ({ path }) => ({
      contents: `let fetch; ${readFileSync(path)}`,
    }));
  },
};
