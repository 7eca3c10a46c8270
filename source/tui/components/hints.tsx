import { Box } from 'ink';
import type { ReactNode } from 'react';
import { hintOf, type KeyAction, keyOf } from '../keys.ts';
import { Row, Span } from './text.tsx';

/** A key, and what it does. */
export function KeyHint({ name, children }: { name: string; children: string }) {
  return (
    <Box flexShrink={0}>
      <Row as="muted">
        <Span as="key">{name}</Span> {children}
      </Row>
    </Box>
  );
}

export function Hint({ action, children = hintOf(action) }: { action: KeyAction; children?: string | undefined }) {
  return <KeyHint name={keyOf(action)}>{children}</KeyHint>;
}

/** As many hints as fit on one row, and at its end those that are `always` shown. */
export function Hints({ children, always }: { children: ReactNode; always?: ReactNode }) {
  return (
    <Box height={1} width="100%" flexShrink={0} columnGap={2} overflowY="hidden">
      <Box flexGrow={1} flexBasis={0} flexWrap="wrap" alignContent="flex-start" columnGap={2}>
        {children}
      </Box>
      {always}
    </Box>
  );
}
