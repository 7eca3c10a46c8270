// All text reaches Ink through these, so none of it can act on the terminal, and all of it follows the theme.
import { Box, Text } from 'ink';
import { Children, createContext, memo, type ReactNode, use } from 'react';
import { toAscii } from '../text/glyphs.ts';
import { harmless, type Line } from '../text/line.ts';
import type { Theme, ThemeRole } from '../theme.ts';

export const ThemeContext = createContext<Theme>({ name: 'none', ascii: false, styles: {} });

interface TextProps {
  /** The style of the strings among the children. A `Span` among them keeps its own. */
  as?: ThemeRole | undefined;
  children: ReactNode;
}

function paint({ styles, ascii }: Theme, text: string, role: ThemeRole): string {
  const shown = ascii ? toAscii(text) : text;
  return styles[role]?.paint(shown) ?? shown;
}

/** Styled text within a row or a paragraph. It gives Ink a string, since each nested Text costs time in every frame. */
export function Span({ as = 'text', children }: TextProps) {
  const theme = use(ThemeContext);
  return Children.map(children, (child) =>
    typeof child === 'object' ? child : paint(theme, harmless(`${child}`), as),
  );
}

/** One row, cut off where the room ends. */
export function Row({ as, children }: TextProps) {
  return (
    <Cut>
      <Span as={as}>{children}</Span>
    </Cut>
  );
}

/** Text that wraps, and keeps its own line breaks. */
export function Paragraph({ as = 'text', children }: { as?: ThemeRole; children: string }) {
  const theme = use(ThemeContext);
  const text = children.trimEnd().split('\n').map(harmless).join('\n');
  return <Text>{paint(theme, text, as)}</Text>;
}

/** A row of a document, which comes with its styles. */
export function StyledRow({ line }: { line: Line }) {
  const theme = use(ThemeContext);
  return <Cut>{line.map(({ text, role }) => paint(theme, text, role)).join('') || ' '}</Cut>;
}

/** Rows of a document that are wrapped already. */
export function StyledRows({ lines }: { lines: Line[] }) {
  return (
    <Box flexDirection="column" flexShrink={0}>
      {lines.map((line, index) => (
        <StyledRow key={index} line={line} />
      ))}
    </Box>
  );
}

export function StyledParagraph({ line }: { line: Line }) {
  const theme = use(ThemeContext);
  return <Text>{line.map(({ text, role }) => paint(theme, text, role)).join('')}</Text>;
}

const Cut = memo(({ children }: { children: ReactNode }) => {
  const { ascii } = use(ThemeContext);
  if (!ascii) return <Text wrap="truncate">{children}</Text>;
  // Ink marks a cut with an ellipsis, which is not ASCII.
  return (
    <Box height={1} overflowY="hidden">
      <Text wrap="hard">{children}</Text>
    </Box>
  );
});

/** The children that are present, with a dot between them. */
export function Facts({ children }: { children: ReactNode }) {
  return Children.toArray(children).flatMap((child, index) =>
    index === 0
      ? [child]
      : [
          <Span key={index} as="muted">
            {' · '}
          </Span>,
          child,
        ],
  );
}
