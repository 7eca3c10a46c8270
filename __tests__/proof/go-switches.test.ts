// Go's probes and switches, and its test binaries started again for each break.

import { expect, test } from 'vitest';
import { gates, projectWith } from './support.ts';

const goMod = (name = 'shop', version = '1.19') => `module ${name}\n\ngo ${version}\n`;
const source = (body, name = 'shop') => `package ${name}\n\n${body}\n`;
const tests = (body, imports = [], name = 'shop') =>
  source(`import (\n${['testing', ...imports].map((one) => `\t"${one}"\n`).join('')})\n\n${body}`, name);
const check = (name, condition) =>
  `func Test${name}(t *testing.T) {\n\tif !(${condition}) {\n\t\tt.Error("no")\n\t}\n}\n`;
const open = (files = {}, gate = 'go test ./...') =>
  projectWith('go', { ...gates(gate), 'go.mod': goMod(), 'doc.go': 'package shop\n', ...files });
const TAX = source('func tax(n int) int {\n\treturn n + 2\n}');
const WHOLE_RUNS = 'one run of the tests for each';

function expectOneBuild({ proof, progress }) {
  expect(progress.match(/Tracing the tests/g)).toHaveLength(1);
  expect(progress).not.toContain(WHOLE_RUNS);
  expect(proof.breaks.skipped).toBe(0);
}

const AWKWARD = `import "strings"

type flag bool
type name string

var sizes = map[string]int{"small": 1}
var rates = []float64{2, 0.5}

func isLong(on flag, words []string) flag {
	seen := false
	if on && len(words) >= len(sizes)+1 { // Two or more.
		seen = true
	}
	return flag(seen)
}

func first[T comparable](all []T, not T) T {
	var none T
outer:
	for i := 0; i < len(all); i++ {
		switch {
		case all[i] == not:
			continue outer
		default:
			found := all[i]
			return found
		}
	}
	return none
}

func sign(n int) (word name, err error) {
again:
	if n > 9 {
		n = n/10 + // The last digit goes.
			0
		goto again
	} else if n < 0 {
		return "minus", nil
	} else {
		return name(strings.Repeat("+", n)), nil
	}
}

func received(value any) string {
	done := make(chan string, 1)
	go func() { done <- "é" }()
	switch text := value.(type) {
	case string:
		select {
		case got := <-done:
			both := got + text
			return both
		}
	}
	panic("no text")
}`;

test('Go: switches in awkward code compile, pass vet, and keep its lines', async () => {
  const result = await open({}, 'go vet ./... && go test -cover ./...').prove({
    'shop.go': source(AWKWARD),
    'shop_test.go': tests(
      [
        check('Long', 'bool(isLong(true, []string{"a", "b"}) && !isLong(true, nil)) && rates[0]*rates[1] == 1'),
        check('First', 'first([]int{1, 2}, 1) == 2 && first([]int{1}, 1) == 0 && sizes["small"] == 1'),
        'func word(n int) name { word, _ := sign(n); return word }\n',
        check('Sign', 'word(20) == "++" && word(-1) == "minus" && word(0) == "" && received("e") == "ée"'),
      ].join('\n'),
    ),
  });
  expectOneBuild(result);
  expect(result.proof).toMatchObject({ grade: 'proven', lines: { changed: 28, run: 27 } });
  expect(result.attention.filter(({ kind }) => kind !== 'special_case').map(({ line, text }) => [line, text])).toEqual([
    [58, 'No test runs line 58.'],
    [22, expect.stringContaining('`0` became `1`')],
    [36, expect.stringContaining('`n > 9` became `n >= 9`')],
  ]);
});

test('Go: only the switch that the compiler rejects is dropped, and a constant is broken in a build of its own', async () => {
  const { proof, progress } = await open().prove({
    'shop.go': source(
      'type name string\n\nconst rate = 2\n\nvar names = []name{"a"}\n\nfunc tax(n int) int {\n\treturn n + rate\n}',
    ),
    'shop_test.go': tests(check('Tax', 'tax(5) == 7 && names[0] == "a"')),
  });
  expect(proof).toMatchObject({ grade: 'proven', breaks: { tried: 2, noticed: 2, skipped: 1 } });
  expect(progress).toContain(`1 break, with ${WHOLE_RUNS}`);
});

test('Go: an old test in another module notices a break, under an old directive and a build tag', async () => {
  const result = await open(
    {
      'go.mod': goMod('shop', '1.11'),
      'shop.go': source('func Tax(n int) int {\n\treturn 2 + n\n}'),
      'till/go.mod': `${goMod('till')}\nrequire shop v0.0.0\n\nreplace shop => ../\n`,
      'till/till_test.go': tests(check('Old', 'shop.Tax(5) == 7'), ['shop'], 'till'),
    },
    'go test -tags paid ./... && cd till && go test -tags paid ./...',
  ).prove({
    'shop.go': `//go:build paid\n\n${source('func Tax(n int) int {\n\treturn n + 2\n}')}`,
    'free.go': `//go:build !paid\n\n${source('func Tax(n int) int {\n\treturn 0\n}')}`,
    'shop_test.go': tests('func TestNew(t *testing.T) { Tax(5) }'),
  });
  expectOneBuild(result);
  expect(result.proof).toMatchObject({ lines: { changed: 2, run: 1 }, breaks: { tried: 2, noticed: 2 } });
});

const PRINTS = source('import "fmt"\n\nfunc main() {\n\tn := 5\n\tfmt.Println(n + 2)\n}', 'main');
const startsProgram = (command) =>
  tests(
    `func printed() string {\n\tout, _ := exec.Command(${command}).Output()\n\treturn string(out)\n}\n\n${check('Prints', 'printed() == "7\\n"')}`,
    ['os/exec'],
  );

test.each([
  ['a test builds', '"go", "run", "till/main.go"', 'go test .'],
  ['the gate builds', '"local/till"', 'go build -o local/till ./till && go test .'],
  ['gets no environment', '"env", "-i", "local/till"', 'go build -o local/till ./till && go test .'],
])('Go: lines and breaks count in a program that %s', async (_, command, gate) => {
  const project = open({ 'till/main.go': source('func main() {}', 'main') }, gate);
  const { proof } = await project.prove({ 'till/main.go': PRINTS, 'shop_test.go': startsProgram(command) });
  expect(proof).toMatchObject({ grade: 'proven', lines: { changed: 2, run: 2 }, breaks: { tried: 3, noticed: 3 } });
});

test('Go: a file that a test leaves behind does not fail it on the next break', async () => {
  const once = `func TestOnce(t *testing.T) {
	if _, err := os.Stat("made"); err == nil {
		t.Error("again")
	}
	if tax(5) != 7 {
		os.WriteFile("made", nil, 0o666)
	}
}`;
  const result = await open().prove({ 'shop.go': TAX, 'shop_test.go': tests(once, ['os']) });
  expectOneBuild(result);
  expect(result.proof).toMatchObject({ grade: 'unproven', breaks: { tried: 3, noticed: 0 } });
});

test('Go: a test that needs what its gate set up gets a whole run for each break', async () => {
  const needsFile = `func isThere() bool { _, err := os.Stat("ready"); return err == nil }\n\n`;
  const { proof, progress } = await open({}, 'touch ready && go test . && rm ready').prove({
    'shop.go': TAX,
    'shop_test.go': tests(needsFile + check('Tax', 'tax(5) != 100 && isThere()'), ['os']),
  });
  expect(progress).toContain(`3 breaks, with ${WHOLE_RUNS}`);
  expect(proof).toMatchObject({ grade: 'unproven', breaks: { tried: 3, noticed: 0 } });
});

test('Go: a break that loops or blocks for ever counts neither way, and the others are still tried', async () => {
  const result = await open().prove({
    'shop.go': source(
      'func count(n int) (steps int) {\n\tdone := make(chan int, 1)\n\tfor n != 0 {\n\t\tn--\n\t\tsteps++\n\t}\n\tdone <- steps\n\treturn <-done\n}',
    ),
    'shop_test.go': tests(check('Count', 'count(3) == 3')),
  });
  expectOneBuild(result);
  expect(result.proof.breaks).toMatchObject({ tried: 5, noticed: 5 });
  expect(result.proof.reason).toContain('3 of 3 breaks that did not crash them');
});
