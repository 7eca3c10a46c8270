import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join, relative, resolve } from 'node:path';
import { build } from 'esbuild';
import { writeChunk } from './chunks.mjs';
import { bundledLicences } from './licences.mjs';
import { shortCuts } from './short-cuts.mjs';

const outdir = process.env.HARNESS_DIST ?? 'dist';

// esbuild makes a chunk for each set of entry points that share a module, and each takes time to load.
// With every lazy module importing all that `status` needs, that is one chunk in place of some twenty.
const sharedCore = {
  name: 'shared-core',
  setup(bundler) {
    bundler.onResolve({ filter: /^\..*\.tsx?$/ }, ({ kind, path, resolveDir }) =>
      kind === 'dynamic-import' ? { namespace: 'lazy', path: relative('.', resolve(resolveDir, path)) } : null,
    );
    bundler.onLoad({ namespace: 'lazy', filter: /./ }, ({ path }) => ({
      contents: `import './source/commands/status.ts'; export * from './${path}';`,
      resolveDir: '.',
    }));
  },
};

const quickStart = {
  name: 'quick-start',
  setup(bundler) {
    // Over half of zod is messages in other languages.
    bundler.onLoad({ filter: /zod\/v4\/locales\/index\.js$/ }, () => ({
      contents: "export { default as en } from './en.js';",
    }));
  },
};

// A cache is trusted only by a build that would have made the same one.
const buildHash = createHash('sha256');
for (const name of readdirSync('source', { recursive: true }).sort())
  if (name.endsWith('.ts')) buildHash.update(readFileSync(join('source', name)));

const common = {
  outdir,
  bundle: true,
  minify: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  // jsonc-parser's `main` is UMD, whose inner requires cannot be bundled.
  mainFields: ['module', 'main'],
  define: {
    'process.env.NODE_ENV': '"production"',
    'process.env.DEV': '"false"',
    'process.env.HARNESS_BUILD_HASH': JSON.stringify(buildHash.digest('hex')),
    'process.env.HARNESS_DIST': JSON.stringify(basename(outdir)),
    __filename: 'import.meta.url',
  },
  logLevel: 'warning',
};

rmSync(outdir, { recursive: true, force: true });
await build({ ...common, entryPoints: ['source/cli.ts', 'source/demo-agent.ts'] });
const { metafile, outputFiles: modules } = await build({
  ...common,
  entryPoints: { main: 'source/main.ts', 'demo-turn': 'source/demo/agent.ts' },
  metafile: true,
  splitting: true,
  write: false,
  plugins: [shortCuts, quickStart, sharedCore],
  // V8 checks a pattern literal as it loads the file, and string-width's emoji pattern takes milliseconds.
  supported: { 'regexp-set-notation': false },
  // Ink and Puppeteer load these only for features that we do not use.
  external: ['react-devtools-core', '@puppeteer/browsers', 'chromium-bidi'],
});
await Promise.all(modules.map((module) => writeChunk(module, common)));
// The launcher starts before every confined command, and Node loads one CommonJS file soonest.
await build({
  entryPoints: ['source/sandbox/linux/launcher.ts'],
  outfile: join(outdir, 'launcher.cjs'),
  bundle: true,
  format: 'cjs',
  platform: 'node',
  external: ['@koromix/*'],
  logLevel: 'warning',
});
const { outputFiles } = await build({
  entryPoints: ['source/config/json-schema.ts'],
  bundle: true,
  format: 'esm',
  platform: 'node',
  write: false,
  plugins: [quickStart],
});
const { configJsonSchema } = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
writeFileSync(join(outdir, 'harness.schema.json'), `${JSON.stringify(configJsonSchema(), null, 2)}\n`);
writeFileSync(join(outdir, 'THIRD-PARTY-LICENSES.txt'), `${bundledLicences(metafile)}\n`);
