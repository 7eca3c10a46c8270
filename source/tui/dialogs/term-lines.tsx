import { useMemo } from 'react';
import type { RunOptions } from '../../model/options.ts';
import { describeTerms } from '../../reports/run-terms.ts';
import { StyledParagraph } from '../components/text.tsx';
import { useSelector } from '../store/hooks.ts';
import { muted, span } from '../text/line.ts';

/** Lines such as "Cap: 5M tokens". */
export function TermLines({ options }: { options: Partial<RunOptions> }) {
  const { project, config } = useSelector(({ project, config }) => ({ project, config }));
  const lines = useMemo(() => describeTerms(project, config, options), [project, config, options]);
  return lines.map((text) => {
    const [, label = '', rest = text] = /^([^:]+: )(.*)$/s.exec(text) ?? [];
    return <StyledParagraph key={text} line={[muted(label), span(rest)]} />;
  });
}
