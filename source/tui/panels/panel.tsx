import { Box, Text } from 'ink';
import { createContext, memo, use } from 'react';
import { type Line, type Size, span, spread, truncate } from '../text/line.ts';
import { type Role, type Theme, toAscii } from '../theme.ts';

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

export const Row = memo(
  function Row({ line, width }: { line: Line; width: number }) {
    const { styles, ascii } = use(ThemeContext);
    return (
      <Box height={1} flexShrink={0}>
        <Text wrap="truncate">
          {truncate(line, width).map(({ text, role }, index) => (
            <Text key={index} {...styles[role]}>
              {ascii ? toAscii(text) : text}
            </Text>
          ))}
        </Text>
      </Box>
    );
  },
  (one, other) => one.width === other.width && JSON.stringify(one.line) === JSON.stringify(other.line),
);

export function Rows({ lines, width }: { lines: Line[]; width: number }) {
  return lines.map((line, index) => <Row key={index} line={line} width={width} />);
}

export function Panel({ title, note = [], lines, size, edge }: PanelContent & { size: Size; edge: Role }) {
  const { styles, ascii } = use(ThemeContext);
  const room = inside(size);
  const start = [span('╭─ ', edge), ...title, span(' ')];
  const end = note.length > 0 ? [span(' '), ...truncate(note, size.width / 2), span(' ─╮', edge)] : [span('╮', edge)];
  return (
    <Box flexDirection="column" flexShrink={0} {...size}>
      <Row line={spread(start, end, size.width, span('─', edge))} width={size.width} />
      <Box
        flexDirection="column"
        height={size.height - 1}
        paddingX={1}
        borderTop={false}
        borderStyle={ascii ? 'classic' : 'round'}
        borderColor={styles[edge]?.color}
        borderDimColor={styles[edge]?.dimColor}
      >
        <Rows lines={lines.slice(0, room.height)} width={room.width} />
      </Box>
    </Box>
  );
}
