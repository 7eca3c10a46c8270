import { quote } from 'shell-quote';
import type { ProjectFolder } from '../project-folder.ts';
import { tomlTable } from '../toml.ts';
import type { Surroundings, Toolchain } from './toolchain.ts';

// These tools fetch what they need as they build, so they have no setup.

export function detectCargo({ has, read }: ProjectFolder): Toolchain | null {
  if (!has('Cargo.toml')) return null;
  const test = tomlTable(read('Cargo.toml'), 'workspace') ? 'cargo test --workspace' : 'cargo test';
  return { name: 'cargo', manifest: 'Cargo.toml', setup: null, gates: { test } };
}

export function detectGo({ has, names, folders, at }: ProjectFolder): Toolchain | null {
  if (!has('go.mod')) return null;
  const gates = { build: 'go build ./...', test: 'go test ./...' };
  // A module's only package is built into a file of its name, which fails where that is the name of its folder.
  const isGo = (name: string) => name.endsWith('.go');
  const mayClash = !names.some(isGo) && folders.some((name) => at(name).names.some(isGo));
  const laneGates = mayClash ? { ...gates, build: 'go build -o /dev/null ./...' } : gates;
  return { name: 'go', manifest: 'go.mod', setup: null, gates, laneGates };
}

export function detectCmake({ has, read, folders }: ProjectFolder, { ci }: Surroundings): Toolchain | null {
  const manifest = 'CMakeLists.txt';
  if (!has(manifest)) return null;
  const lists = [manifest, ...folders.map((name) => `${name}/${manifest}`)].map(read).join('\n').replace(/#.*/g, '');
  const options = [...lists.matchAll(/\boption\s*\(\s*(\w*TEST(?:S|ING)?)\s+"[^"]*"\s*(?:OFF\s*)?\)/gi)];
  const switches = [
    ...options
      .map(([, name = '']) => name)
      .filter((name) => /(^|_)(BUILD|ENABLE|WITH)_(UNIT_?)?TEST|^[^_]+_TEST/i.test(name)),
    ...[...ci.matchAll(/-D ?(\w*TEST(?:S|ING)?)(?::BOOL)?=(?:ON|TRUE|1)\b/gi)].map(([, name]) => name),
  ];
  const flags = [...new Set(switches)].map((name) => ` -D${name}=ON`).join('');
  // The build and the tests are one gate, since the files that a gate leaves are dropped unless git ignores them.
  const build = `cmake -S . -B build/gates${flags} && cmake --build build/gates --parallel 4`;
  const test = `${build} && ctest --test-dir build/gates --output-on-failure --no-tests=error`;
  const hasTests = /\b(enable_testing|add_test)\s*\(|\binclude\s*\(\s*CTest\b/i.test(lists);
  return { name: 'cmake', manifest, setup: null, gates: hasTests ? { test } : { build } };
}

const DENO_PERMISSION = /^(--(allow-|deny-|permission-set)[\w-]*|-[ARWNESIP]+)(=[\w@%+:,./-]+)?$/;

export function detectDeno({ names, path, read }: ProjectFolder, { ci, testsOfCi }: Surroundings): Toolchain | null {
  const manifest = names.find((name) => /^deno\.jsonc?$/.test(name));
  if (manifest === undefined) return null;
  const hasTask = /"test"\s*:\s*("|\{[^}]*"(command|dependencies)")/.test(read(manifest));
  // With more permissions than CI gives, a test could pass here and fail there.
  const inCi =
    testsOfCi.find(({ tool, folder }) => tool === 'deno test' && folder === path)?.text ??
    /\bdeno test\b[^\n&|;#]*/.exec(ci)?.[0];
  const permissions =
    inCi === undefined ? ['--allow-all'] : inCi.split(/\s+/).filter((word) => DENO_PERMISSION.test(word));
  const test = hasTask ? {} : { test: ['deno test', ...permissions].join(' ') };
  return { name: 'deno', manifest, setup: null, gates: test };
}

export function detectMaven({ has }: ProjectFolder): Toolchain | null {
  if (!has('pom.xml')) return null;
  return {
    name: 'maven',
    manifest: 'pom.xml',
    setup: null,
    gates: { test: `${has('mvnw') ? './mvnw' : 'mvn'} --batch-mode test` },
  };
}

export function detectGradle({ has, names }: ProjectFolder): Toolchain | null {
  const manifest = names.find((name) => /^(build|settings)\.gradle(\.kts)?$/.test(name));
  if (manifest === undefined) return null;
  // A daemon would be shared between lanes, and ended with the gate that started it.
  return {
    name: 'gradle',
    manifest,
    setup: null,
    gates: { test: `${has('gradlew') ? './gradlew' : 'gradle'} test --no-daemon` },
  };
}

export function detectDotnet({ names }: ProjectFolder): Toolchain | null {
  const files = [/\.slnx?$/, /\.(cs|fs|vb)proj$/].flatMap((kind) => names.filter((name) => kind.test(name)));
  const [first] = files;
  if (first === undefined) return null;
  // dotnet refuses to choose between several.
  const file = files.length > 1 ? ` ${quote([`./${first}`])}` : '';
  return {
    name: 'dotnet',
    manifest: first,
    setup: null,
    gates: { build: `dotnet build${file}`, test: `dotnet test${file}` },
  };
}

export function detectMake({ has, read }: ProjectFolder): Toolchain {
  const makefile = ['GNUmakefile', 'makefile', 'Makefile'].find((name) => has(name));
  const rules = makefile === undefined ? [] : [...read(makefile).matchAll(/^([\w-][^:=#\n]*)::?(?![:=])/gm)];
  const targets = rules.flatMap(([, names = '']) => names.split(/\s+/));
  const chosen = [['lint'], ['test', 'check']].flatMap((names) => names.find((name) => targets.includes(name)) ?? []);
  return {
    name: 'make',
    manifest: makefile ?? '',
    setup: null,
    gates: Object.fromEntries(chosen.map((target) => [target, `make ${target}`])),
  };
}
