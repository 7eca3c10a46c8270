import { Box } from 'ink';
import type { ReactNode } from 'react';
import type { Size } from '../text/line.ts';

const LEAST: Size = { width: 24, height: 7 };

/** Fills the terminal. One that is too small to lay anything out in shows the top left corner of a larger screen. */
export function Frame({ size, children }: { size: Size; children(size: Size): ReactNode }) {
  const laidOut = { width: Math.max(size.width, LEAST.width), height: Math.max(size.height, LEAST.height) };
  return (
    <Box {...size} overflowY="hidden" overflowX={size.width < LEAST.width ? 'hidden' : 'visible'}>
      <Box {...laidOut} flexDirection="column" flexShrink={0}>
        {children(laidOut)}
      </Box>
    </Box>
  );
}
