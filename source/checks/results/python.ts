import { countIn, type Failure, placesIn, type Reader, type SourceLine, sections } from './test-results.ts';

/** Reads pytest's frames and Python's own, both of which come outermost first. */
export function pythonFrames(traceback: string): SourceLine[] {
  const plain = traceback.replace(/^ *File "(.+)", line (\d+).*$/gm, '$1:$2: ');
  return placesIn(plain, /^(?![E>] )(\S.*?\.py):(\d+):(?: |$)/gm).reverse();
}

export function pythonKind(message: string): Failure['kind'] {
  return /^(assert |AssertionError|Failed: (?!Timeout))/.test(message) ? 'assertion' : 'crash';
}

/** What pytest marks with E in a traceback. */
export function markedLines(traceback: string): string {
  return (traceback.match(/(?<=^E {3}).*/gm) ?? []).join('\n').trim();
}

/** This reads pytest's output when the request for a JUnit report has not reached it. */
export const readPytestOutput: Reader = (text) => {
  if (!/^=* ?(\d+ \w+(, )?)+ in [\d.]+s\b/m.test(text)) return null;
  const found = sections(text, /^_+ (?!_ )(.+?) _+$/gm, /^(=+ .* =+|-+ Captured .*)$/m);
  const failures = found.map(({ heading: [title = ''], body }): Failure => {
    const [message, frames] = [markedLines(body), pythonFrames(body)];
    const unloaded = /^ERROR collecting (.*)/.exec(title)?.[1];
    if (unloaded) return { name: unloaded, file: unloaded, kind: 'build', message, frames };
    const name = title.replace(/^ERROR at \w+ of /, '').replace(/^(\w+)\./, '$1::');
    return { name, file: frames.at(-1)?.path ?? null, kind: pythonKind(message), message, frames };
  });
  return { passed: countIn(text, /\b(\d+) passed\b.* in [\d.]+s/g), failures };
};

export const readUnittest: Reader = (text) => {
  const ran = /^Ran (\d+) tests? in [\d.]+s$/gm;
  if (text.search(ran) < 0) return null;
  const found = sections(text, /^={70}\n(FAIL|ERROR): (\S+) \((\S+)\) ?(.*)\n(?:.+\n)??-{70}$/gm, /^-{70}\nRan /m);
  const failures = found.map(({ heading: [outcome, method = '', path = '', subtest = ''], body }): Failure => {
    const frames = pythonFrames(body);
    const message = /^(?!Traceback)\S[\s\S]*/m.exec(body)?.[0].trim() ?? '';
    if (path.includes('_FailedTest')) return { name: method, file: null, kind: 'build', message, frames };
    const owner = path.split('.').findLast((part) => part !== method);
    const kind = outcome === 'FAIL' ? 'assertion' : 'crash';
    // A subtest is named as pytest names a test's parameters, without the addresses that differ from run to run.
    const parameters = subtest && `[${subtest.replace(/ at 0x[\da-f]+/gi, '')}]`;
    return { name: `${owner}::${method}${parameters}`, file: null, kind, message, frames };
  });
  const notPassed =
    new Set(found.map(({ heading: [, method, path] }) => `${method} ${path}`)).size +
    countIn(text, /^(?:OK|FAILED) \(.*skipped=(\d+)/gm);
  return { passed: Math.max(0, countIn(text, ran) - notPassed), failures };
};
