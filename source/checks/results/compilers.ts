const ERROR = new RegExp(
  [
    /^error(\[E\d+\])?: .*\n +--> .*(\n *(\d+ )?[|=].*)*/, // rustc
    /^\S.*(\(\d+,\d+\):|:\d+:\d+ -) error [A-Z]+\d+: .*(\n {2}.*)*/, // tsc, C#
    /^\S+\.go:\d+:\d+: .*(\n\t.*)*/,
    /^\S+:\d+(:\d+)?: (fatal )?error: .*/, // gcc, clang, javac, mypy
    /^\[ERROR\] \S+:\[\d+,\d+\] .*/, // Maven
  ]
    .map(({ source }) => source)
    .join('|'),
  'gm',
);

/** Each error that a compiler printed, once, in order. */
export function compilerErrors(text: string): string[] {
  return [...new Set(text.match(ERROR))];
}
