import { InvalidArgumentError } from 'commander';
import { parseTokens, parseUsd } from '../text/quantities.ts';

export function expecting<T>(expected: string, parse: (text: string) => T | null): (text: string) => T {
  return (text) => {
    const value = parse(text);
    if (value === null) throw new InvalidArgumentError(`Expected ${expected}.`);
    return value;
  };
}

export const count = expecting('a whole number from 1', (text) => (/^[1-9]\d{0,5}$/.test(text) ? Number(text) : null));
export const tokenAmount = expecting('tokens, such as 500k or 2M', parseTokens);
export const dollarAmount = expecting('dollars, such as 25', parseUsd);

export function repeatable(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
