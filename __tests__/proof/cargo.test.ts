import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { gates, projectWith } from './support.ts';
import { testTable } from './table.ts';

testTable('Cargo');

const AWKWARD = readFileSync(join(import.meta.dirname, 'fixtures/awkward.rs'), 'utf8');
const ONE_BY_ONE = 'one run of the tests for each';
const manifest = (name, more = 'edition = "2021"') => `[package]\nname = "${name}"\nversion = "0.1.0"\n${more}\n`;
const crate = (files = {}) =>
  projectWith('cargo', { ...gates('cargo test'), 'Cargo.toml': manifest('shop'), 'src/lib.rs': '', ...files });
const placesOf = ({ attention }, wanted) =>
  attention.filter(({ kind }) => kind === wanted).map(({ path, line }) => `${path}:${line}`);
const rustIsAtLeast = (place, minor) => Number(place.run('rustc', '-V').split('.')[1]) >= minor;

test('probes and switches compile in awkward code, and what takes none is listed', async () => {
  const result = await crate({ 'Cargo.toml': manifest('shop', '') }).prove({ 'src/lib.rs': AWKWARD });
  expect(result.proof).toMatchObject({ grade: 'proven', lines: { changed: 33, run: 31 }, breaks: { skipped: 0 } });
  expect(placesOf(result, 'not_measured')).toEqual(['src/lib.rs:12']);
  expect(placesOf(result, 'not_run')).toEqual(['src/lib.rs:41', 'src/lib.rs:53']);
  // These are the constant and the const fn.
  expect(result.progress).toContain(`Trying 2 breaks, with ${ONE_BY_ONE}`);
});

test('a switch that does not compile is dropped, in a workspace whose program a test starts', async () => {
  const place = projectWith('cargo', {
    ...gates('cargo test --workspace'),
    'Cargo.toml': '[workspace]\nmembers = ["till"]\n',
    'till/Cargo.toml': manifest('till'),
    'till/src/main.rs': 'fn main() {}\n',
  });
  const { proof, progress } = await place.prove({
    'till/src/main.rs': `fn main() {
    let sign = "$";
    let price = String::new() + sign;
    println!("{}{}", price, std::env::args().count() + 2);
}\n`,
    'till/tests/prints.rs': `#[test]\nfn prints() {
    let output = std::process::Command::new(env!("CARGO_BIN_EXE_till")).env_clear().output().unwrap();
    assert_eq!(output.stdout, b"$3\\n");
}\n`,
  });
  expect(proof).toMatchObject({
    grade: 'proven',
    lines: { changed: 3, run: 3 },
    breaks: { tried: 2, noticed: 2, skipped: 1 },
  });
  expect(progress.match(/Tracing the tests/g)).toHaveLength(2);
});

test.for(['2021', '2024'])(
  'doctests of edition %s notice breaks, each in a process of its own',
  async (year, { skip }) => {
    const place = crate({ 'Cargo.toml': manifest('shop', `edition = "${year}"`) });
    if (year === '2024' && !rustIsAtLeast(place, 85)) skip();
    const example = '/// ```\n/// assert_eq!(shop::serve(20), 1);\n/// ```\n';
    const result = await place.prove({
      'src/lib.rs': `${example.repeat(2)}pub fn serve(age: u32) -> u32 {
    use std::sync::atomic::{AtomicU32, Ordering};
    static SERVED: AtomicU32 = AtomicU32::new(0); // proof-ignore: it would take a build
    if age > 17 {
        SERVED.fetch_add(1, Ordering::SeqCst);
    }
    SERVED.load(Ordering::SeqCst)
}\n`,
    });
    expect(result.proof).toMatchObject({ grade: 'proven', lines: { changed: 3, run: 3 } });
    expect(placesOf(result, 'unnoticed_break')).toEqual(['src/lib.rs:10']);
    expect(result.progress.match(/Tracing the tests/g)).toHaveLength(1);
    expect(result.progress.includes(ONE_BY_ONE)).toBe(!rustIsAtLeast(place, 89));
  },
);

test('a break in a build script, or in a crate that one uses, gets a build of its own', async () => {
  const { proof } = await crate({
    'Cargo.toml': manifest('shop', 'edition = "2021"\n[build-dependencies]\nrates = { path = "rates" }'),
    'rates/Cargo.toml': manifest('rates'),
    'rates/src/lib.rs': '',
  }).prove({
    'rates/src/lib.rs': 'pub fn rate() -> u8 {\n    12\n}\n',
    'build.rs': 'fn main() {\n    let rate = rates::rate() + 2;\n    println!("cargo:rustc-env=RATE={}", rate);\n}\n',
    'tests/rate.rs': '#[test]\nfn rate() {\n    assert_eq!(option_env!("RATE"), Some("14"));\n}\n',
  });
  expect(proof).toMatchObject({ grade: 'proven', lines: { changed: 3, run: 3 }, breaks: { tried: 3, noticed: 3 } });
});

test("the project's own runner is kept", async () => {
  const place = crate({ '.cargo/config.toml': `[target.'cfg(unix)']\nrunner = "env RATE=12"\n` });
  const { proof, progress } = await place.prove({
    'src/lib.rs': `pub fn rate() -> usize {\n    std::env::var("RATE").map_or(0, |text| text.len()) + 1\n}
#[test]\nfn is_read() {\n    assert_eq!(rate(), 3);\n}\n`,
  });
  expect(proof).toMatchObject({ grade: 'proven', lines: { changed: 1, run: 1 } });
  expect(progress.match(/Tracing the tests/g)).toHaveLength(1);
  expect(progress).toContain(ONE_BY_ONE);
});
