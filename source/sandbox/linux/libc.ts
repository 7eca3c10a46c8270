// The few calls of the C library that Node does not offer.

import { getSystemErrorName } from 'node:util';

type NativeFunction = (...args: unknown[]) => number;

interface Koffi {
  load(library: null): { func(name: string, result: string, parameters: string[]): NativeFunction };
  errno(): number;
}

// The `koffi` package only wraps this one, and has an install script that would make npm warn.
const koffi: Koffi = require(`@koromix/koffi-linux-${process.arch}`);
const library = koffi.load(null);

/** The function throws where C would return -1, with the name of `errno` as its message. */
export function native(name: string, parameters: string[]): NativeFunction {
  const call = library.func(name, 'int', parameters);
  return (...args) => {
    const result = call(...args);
    if (result === -1) throw new Error(getSystemErrorName(-koffi.errno()));
    return result;
  };
}
