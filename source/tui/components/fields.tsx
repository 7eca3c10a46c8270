import { Box } from 'ink';
import TextInput from 'ink-text-input';
import { useEffect, useRef, useState } from 'react';
import { type Field, fieldLines, textOfField } from '../input/field.ts';
import { type Input, Keypress, typedBy } from '../input/keypress.ts';
import type { Size } from '../text/line.ts';
import { Rows } from './panel.tsx';
import { Row, StyledRow } from './text.tsx';

interface FieldProps {
  field: Field;
  placeholder: string;
  onInput(input: Input): void;
}

/** For sentences: it wraps, and holds several lines. */
export function ProseField({ field, placeholder, onInput, room }: FieldProps & { room: Size }) {
  return (
    <Rows>
      <Keypress onInput={onInput} />
      {fieldLines(field, placeholder, room).map((line, index) => (
        <StyledRow key={index} line={line} />
      ))}
    </Rows>
  );
}

/**
 * For a search, an amount or a name. ink-text-input takes what is typed. It knows nothing of pastes, of a shell's
 * editing keys or of an Enter that arrives with its text, so those go to `onInput`.
 */
export function LineField({ field, placeholder, onInput, onType }: FieldProps & { onType(field: Field): void }) {
  const isTyping = useRef(false);
  const [known, setKnown] = useState({ field, restarts: 0 });
  if (known.field !== field) setKnown({ field, restarts: known.restarts + 1 });

  function take(input: Input): void {
    isTyping.current = input.type === 'key' && /^[ -~]$/.test(typedBy(input.key) ?? '');
    if (!isTyping.current) onInput(input);
  }

  function type(text: string): void {
    if (!isTyping.current) return;
    const typed = { before: text.slice(0, text.length - field.after.length), after: field.after };
    setKnown({ ...known, field: typed });
    onType(typed);
  }

  return (
    <Box flexShrink={0}>
      <Keypress onInput={take} />
      <Box width={2} flexShrink={0}>
        <Row as="key">❯</Row>
      </Box>
      <InputAtCursor key={known.restarts} field={field} onChange={type} />
      {textOfField(field) === '' && <Row as="muted">{placeholder}</Row>}
    </Box>
  );
}

/** TextInput's cursor starts at the end of its first value, so the text after the cursor is added second. */
function InputAtCursor({ field, onChange }: { field: Field; onChange(text: string): void }) {
  const [isPlaced, setIsPlaced] = useState(field.after === '');
  useEffect(() => setIsPlaced(true), []);
  return <TextInput value={isPlaced ? textOfField(field) : field.before} onChange={onChange} />;
}
