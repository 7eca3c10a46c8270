import { quote } from 'shell-quote';
import { tomlTable } from '../toml.ts';
import type { ProjectFolder, Toolchain } from './toolchain.ts';

// These tools fetch what they need as they build, so they have no setup.

export function detectCargo({ has, read }: ProjectFolder): Toolchain | null {
  if (!has('Cargo.toml')) return null;
  const test = tomlTable(read('Cargo.toml'), 'workspace') ? 'cargo test --workspace' : 'cargo test';
  return { name: 'cargo', setup: null, gates: { test } };
}

export function detectGo({ has }: ProjectFolder): Toolchain | null {
  return has('go.mod') ? { name: 'go', setup: null, gates: { build: 'go build ./...', test: 'go test ./...' } } : null;
}

export function detectMaven({ has }: ProjectFolder): Toolchain | null {
  if (!has('pom.xml')) return null;
  return { name: 'maven', setup: null, gates: { test: `${has('mvnw') ? './mvnw' : 'mvn'} --batch-mode test` } };
}

export function detectGradle({ has }: ProjectFolder): Toolchain | null {
  if (!has('build.gradle', 'build.gradle.kts', 'settings.gradle', 'settings.gradle.kts')) return null;
  // A daemon would be shared between lanes, and ended with the gate that started it.
  return {
    name: 'gradle',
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
  return { name: 'dotnet', setup: null, gates: { build: `dotnet build${file}`, test: `dotnet test${file}` } };
}

export function detectMake({ has, read }: ProjectFolder): Toolchain {
  const makefile = ['GNUmakefile', 'makefile', 'Makefile'].find((name) => has(name));
  const rules = makefile === undefined ? [] : [...read(makefile).matchAll(/^([\w-][^:=#\n]*)::?(?![:=])/gm)];
  const targets = rules.flatMap(([, names = '']) => names.split(/\s+/));
  const chosen = [['lint'], ['test', 'check']].flatMap((names) => names.find((name) => targets.includes(name)) ?? []);
  return { name: 'make', setup: null, gates: Object.fromEntries(chosen.map((target) => [target, `make ${target}`])) };
}
