import { rmSync } from 'node:fs';
import { build } from 'esbuild';

const outdir = process.env.HARNESS_DIST ?? 'dist';

rmSync(outdir, { recursive: true, force: true });
await build({
  entryPoints: { cli: 'source/cli.ts', 'demo-agent': 'source/demo/agent.ts' },
  outdir,
  bundle: true,
  splitting: true,
  minify: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  // jsonc-parser's `main` is UMD, whose inner requires cannot be bundled.
  mainFields: ['module', 'main'],
  define: { 'process.env.NODE_ENV': '"production"', 'process.env.DEV': '"false"', __filename: 'import.meta.url' },
  external: ['react-devtools-core'],
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
  logLevel: 'warning',
});
