import { Box, Text } from 'ink';
import { createContext, memo, use } from 'react';
import { toAscii } from '../text/glyphs.ts';
import { type Line, type Size, span, spread, truncate, widthOf } from '../text/line.ts';
import type { Role, Theme } from '../theme.ts';

export const ThemeContext = createContext<Theme>({ name: 'none', ascii: false, styles: {} });

export interface PanelContent {
  title: Line;
  /** At the right of the top border. */
  note?: Line;
  lines: Line[];
}

/** The room for text inside the border and its padding. */
export function inside({ width, height }: Size): Size {
  return { width: Math.max(1, width - 4), height: Math.max(1, height - 2) };
}

/** One styled string: a Text for each span would cost Ink three times as much. */
export function Row({ line, width }: { line: Line; width: number }) {
  const { styles, ascii } = use(ThemeContext);
  const row = truncate(line, width)
    .map(({ text, role }) => styles[role]?.paint(text) ?? text)
    .join('');
  return <Painted row={ascii ? toAscii(row) : row} />;
}

const Painted = memo(({ row }: { row: string }) => <Text wrap="truncate">{row || ' '}</Text>);

export function Rows({ lines, width }: { lines: Line[]; width: number }) {
  return lines.map((line, index) => <Row key={index} line={line} width={width} />);
}

export function Panel({ title, note = [], lines, size, edge }: PanelContent & { size: Size; edge: Role }) {
  const { styles, ascii } = use(ThemeContext);
  const room = inside(size);
  const end = note.length > 0 ? [span(' '), ...truncate(note, size.width / 2), span(' ─╮', edge)] : [span('╮', edge)];
  const start = [span('╭─ ', edge), ...truncate(title, size.width - widthOf(end) - 5), span(' ')];
  return (
    <Box flexDirection="column" flexShrink={0} {...size}>
      <Row line={spread(start, end, size.width, span('─', edge))} width={size.width} />
      <Box
        flexDirection="column"
        height={size.height - 1}
        paddingX={1}
        borderTop={false}
        borderStyle={ascii ? 'classic' : 'round'}
        {...styles[edge]?.border}
      >
        <Rows lines={lines.slice(0, room.height)} width={room.width} />
      </Box>
    </Box>
  );
}
