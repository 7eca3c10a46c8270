// Loads the chunks that scripts/chunks.mjs writes. Compiling them is a third of a start, and Node 20's own loaders
// cannot keep the result, so this keeps it in `dist/bytecode/`. Where that cannot be written, each start compiles.

import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);
// An `import` of one of these would also load all that it offers lazily, such as the streams of node:fs.
const { hash }: typeof import('node:crypto') = require('node:crypto');
const fs: typeof import('node:fs') = require('node:fs');
const { cachedDataVersionTag, setFlagsFromString }: typeof import('node:v8') = require('node:v8');
const { Script }: typeof import('node:vm') = require('node:vm');

const BYTECODE_FOLDER = `${import.meta.dirname}/bytecode`;
/**
 * The tag stands for V8's version and flags. Bytecode takes memory, so a process that has set flags to save some goes
 * without, as the background runner does, and the TUI once it is on screen.
 */
const plainTag = process.execArgv.length === 0 ? cachedDataVersionTag() : null;
const loaded = new Map<string, unknown>();

/** A chunk's `require`. The name is that of another chunk, or of one of Node's modules. */
export function loadChunk(name: string): unknown {
  if (!name.startsWith('./')) return require(name);
  if (!loaded.has(name)) {
    const module = { exports: {} };
    compile(`${import.meta.dirname}/${name.slice('./'.length)}`).runInThisContext()(module, loadChunk, import.meta);
    loaded.set(name, module.exports);
  }
  return loaded.get(name);
}

function compile(filename: string) {
  const source = fs.readFileSync(filename, 'utf8');
  if (cachedDataVersionTag() !== plainTag) return new Script(source, { filename });
  // The name holds all that the bytecode was made from, so it cannot be out of date.
  const file = `${BYTECODE_FOLDER}/${process.version}-${plainTag}-${hash('sha1', source)}`;
  try {
    if (!fs.existsSync(file)) saveBytecode(source, filename, file);
    return new Script(source, { filename, cachedData: fs.readFileSync(file) });
  } catch {
    return new Script(source, { filename });
  }
}

/** V8 does not check bytecode for damage, so the file gets its name only once all of it is on the disk. */
function saveBytecode(source: string, filename: string, file: string): void {
  const draft = `${file}.${process.pid}.draft`;
  fs.mkdirSync(BYTECODE_FOLDER, { recursive: true });
  // A folder that we may only read refuses this, before any time has gone on compiling.
  fs.writeFileSync(draft, '', { flag: 'wx' });
  try {
    fs.writeFileSync(draft, compileWhole(source, filename).createCachedData(), { flush: true });
    fs.renameSync(draft, file);
  } finally {
    fs.rmSync(draft, { force: true });
  }
}

/** V8 otherwise compiles each function at its first call, and the bytecode would hold none of them. */
function compileWhole(source: string, filename: string) {
  setFlagsFromString('--no-lazy');
  try {
    return new Script(source, { filename });
  } finally {
    setFlagsFromString('--lazy');
  }
}
