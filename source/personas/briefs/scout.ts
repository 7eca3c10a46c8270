import type { Checks } from '../../config/checks.ts';
import { checksSection, joinParts } from './sections.ts';

export function scoutBrief(checks: Checks): string {
  return joinParts(
    '# Survey the project in this folder',
    'These checks were detected or configured:',
    checksSection(checks),
  );
}
