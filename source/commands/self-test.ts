import type { Command } from 'commander';
import { selfTest } from '../change/self-test.ts';
import { EXIT } from '../errors.ts';
import { example } from './command.ts';
import { print } from './terminal.ts';

export function define(command: Command): void {
  command.addHelpText('after', example('harness self-test')).action(async () => {
    for await (const { name, fault } of selfTest()) {
      print(fault === null ? `passed  ${name}` : `FAILED  ${name}: ${fault}`);
      if (fault !== null) process.exitCode = EXIT.failed;
    }
  });
}
