import { Box, type BoxProps, type DOMElement, useBoxMetrics } from 'ink';
import { type ReactNode, type RefObject, use, useRef } from 'react';
import type { Size } from '../text/line.ts';
import type { ThemeRole } from '../theme.ts';
import { Row, ThemeContext } from './text.tsx';

const LEAST_SCREEN: Size = { width: 24, height: 7 };

interface PanelProps extends Pick<BoxProps, 'flexGrow' | 'flexShrink' | 'height' | 'maxHeight'> {
  title: ReactNode;
  /** At the right of the top border. */
  note?: ReactNode;
  edge?: ThemeRole;
  ref?: RefObject<DOMElement | null>;
  children: ReactNode;
}

export const BORDER_ROWS = 2;

/** A box with its title in its border. Rows that do not fit are cut off. */
export function Panel({ title, note, edge = 'border', children, ...layout }: PanelProps) {
  const { styles, ascii } = use(ThemeContext);
  const isAlert = edge !== 'border' && edge !== 'focus';
  return (
    <Box
      flexDirection="column"
      flexShrink={0}
      minHeight={BORDER_ROWS}
      paddingX={1}
      borderStyle={ascii ? 'classic' : 'round'}
      {...styles[edge]?.border}
      {...layout}
    >
      <Box position="absolute" top={-1} left={1} right={1} height={1} justifyContent="space-between">
        <Row as={isAlert ? edge : 'strong'}> {title} </Row>
        {note && (
          <Box flexShrink={0}>
            <Row as="muted"> {note} </Row>
          </Box>
        )}
      </Box>
      <Box flexDirection="column" flexGrow={1} overflowY="hidden">
        {children}
      </Box>
    </Box>
  );
}

/** Rows that keep their height in a panel that is too short for them. */
export function Rows({ children, ...layout }: BoxProps & { children: ReactNode }) {
  return (
    <Box flexDirection="column" flexShrink={0} {...layout}>
      {children}
    </Box>
  );
}

/** The part of a dialog that loses its last rows when the dialog is too tall. */
export function Clipped({ children }: { children: ReactNode }) {
  return (
    <Box flexDirection="column" overflowY="hidden">
      <Rows>{children}</Rows>
    </Box>
  );
}

/** A row with a figure at its right end. */
export function Spread({ end, children }: { end: string; children: ReactNode }) {
  return (
    <Box height={1} justifyContent="space-between" columnGap={1}>
      {children}
      <Box flexShrink={0}>
        <Row as="muted">{end}</Row>
      </Box>
    </Box>
  );
}

/** The room for text inside a panel's border and padding. */
export function inside({ width, height }: Size): Size {
  return { width: Math.max(1, width - 4), height: Math.max(1, height - BORDER_ROWS) };
}

/** The height that Ink gave a box, for drawing only the rows that it can show. `guess` serves the first frame. */
export function useHeight(guess: number): [RefObject<DOMElement | null>, number] {
  const ref = useRef<DOMElement>(null);
  const { height, hasMeasured } = useBoxMetrics(ref);
  return [ref, hasMeasured ? height : guess];
}

export const edgeOf = (isFocused: boolean): ThemeRole => (isFocused ? 'focus' : 'border');

/** Fills the terminal. One that is too small to lay anything out in shows the top left corner of a larger screen. */
export function Frame({ size, children }: { size: Size; children(size: Size): ReactNode }) {
  const laidOut = {
    width: Math.max(size.width, LEAST_SCREEN.width),
    height: Math.max(size.height, LEAST_SCREEN.height),
  };
  return (
    <Box {...size} overflowY="hidden" overflowX={size.width < LEAST_SCREEN.width ? 'hidden' : 'visible'}>
      <Box {...laidOut} flexDirection="column" flexShrink={0}>
        {children(laidOut)}
      </Box>
    </Box>
  );
}
