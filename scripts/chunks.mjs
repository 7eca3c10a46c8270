import { writeFileSync } from 'node:fs';
import { transform } from 'esbuild';

/**
 * Writes one of esbuild's modules as the function that source/load-chunk.ts calls. A module that awaits at its top level
 * cannot be such a function, and fails the build.
 */
export async function writeChunk({ path, text }, { minify, target }) {
  const { code } = await transform(text, {
    minify,
    target,
    format: 'cjs',
    supported: { 'dynamic-import': false },
    define: { 'import.meta': 'importMeta' },
    banner: '(function (module, require, importMeta) { "use strict";',
    footer: '})',
  });
  writeFileSync(path, code);
}
