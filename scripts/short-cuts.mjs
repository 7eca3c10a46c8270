import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';

const FOLDER = join(import.meta.dirname, '../source/tui/short-cuts');
const WASM = /"data:application\/octet-stream;base64,([^"]+)"/;

/** Ink's three hottest helpers get quicker stand-ins, which alone import the real ones. See docs/performance.md. */
export const shortCuts = {
  name: 'short-cuts',
  setup(bundler) {
    bundler.onResolve({ filter: /^(string-width|@alcalzone\/ansi-tokenize)$/ }, ({ path, importer }) => {
      const standIn = join(FOLDER, `${basename(path)}.ts`);
      return importer === standIn ? null : { path: standIn };
    });
    bundler.onResolve({ filter: /^\.\/line-update\.js$/ }, () => ({ path: join(FOLDER, 'line-update.ts') }));
    // No chunk may await at its top level, so Ink's layout engine is started at once, and its debugger is left out.
    patch(bundler, /yoga-wasm-base64-esm\.js$/, (text) => [
      ['loadYoga || {}', startAtOnce(WASM.exec(text)[1])],
      [WASM, '""'],
      ['return loadYoga.ready', 'return loadYoga'],
    ]);
    patch(bundler, /yoga-layout\/dist\/src\/index\.js$/, () => [['await loadYoga()', 'loadYoga()']]);
    // The first segmenter takes milliseconds to make, and every command that reads the config loads this library.
    patch(bundler, /wrap-ansi\/index\.js$/, () => [
      ['const segmenter = new Intl.Segmenter();', 'let segmenter;'],
      ['segmenter.segment(', '(segmenter ??= new Intl.Segmenter()).segment('],
    ]);
    // The build defines `process.env.DEV`, which esbuild replaces only on the global `process`.
    patch(bundler, /ink\/build\/reconciler\.js$/, () => [["import process from 'node:process';", '']]);
  },
};

/** Emscripten's own hook for making the instance. */
const startAtOnce = (base64) => `{
  instantiateWasm: (imports, done) =>
    done(new WebAssembly.Instance(new WebAssembly.Module(Buffer.from('${base64}', 'base64')), imports)),
}`;

/** The build fails if a replacement no longer finds its text. */
function patch(bundler, filter, replacementsFor) {
  bundler.onLoad({ filter }, ({ path }) => {
    let contents = readFileSync(path, 'utf8');
    for (const [wanted, replacement] of replacementsFor(contents)) {
      const patched = contents.replace(wanted, () => replacement);
      if (patched === contents) throw new Error(`${path} no longer holds ${wanted}`);
      contents = patched;
    }
    return { contents };
  });
}
