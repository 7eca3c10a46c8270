import { Box } from 'ink';
import SelectInput from 'ink-select-input';
import { useRef, useState } from 'react';
import { Keypress } from '../input/keypress.ts';
import { Paragraph, Row } from './text.tsx';

export interface MenuItem {
  key: string;
  label: string;
}

interface ChoicesProps {
  choices: MenuItem[];
  isFocused: boolean;
  /** The panels keep j and k, so only the arrows move the cursor. */
  sharesKeys?: boolean;
  /** The most that are shown at a time. */
  limit: number;
  onChoose(key: string): void;
}

/** A list to choose from with the arrows and Enter. The keys that the choices name are the caller's to read. */
export function Choices({ choices, isFocused, sharesKeys = false, limit, onChoose }: ChoicesProps) {
  const pressed = useRef('');
  const [cursor, setCursor] = useState(0);
  const [restarts, setRestarts] = useState(0);
  const items = choices.map(({ key, label }, index) => ({ key, label: `${key}\t${label}`, value: index }));
  return (
    <Box flexDirection="column" flexShrink={0}>
      <Keypress onInput={(input) => (pressed.current = input.type === 'key' ? input.key : '')} />
      <SelectInput
        // SelectInput cannot refuse a move, so after j or k it is mounted again with its cursor where it was.
        key={restarts}
        initialIndex={cursor}
        items={items}
        limit={Math.max(1, limit)}
        isFocused={isFocused}
        indicatorComponent={isFocused ? Cursor : NoCursor}
        itemComponent={Item}
        onHighlight={({ value }) =>
          sharesKeys && /^[jk]$/.test(pressed.current) ? setRestarts(restarts + 1) : setCursor(value)
        }
        // SelectInput also selects on a digit, by position. That item may name another key, so only Enter counts.
        onSelect={({ key = '' }) => pressed.current === 'Enter' && onChoose(key)}
      />
    </Box>
  );
}

function Cursor({ isSelected = false }) {
  return (
    <Box width={2} flexShrink={0}>
      {isSelected && <Row as="key">❯</Row>}
    </Box>
  );
}

const NoCursor = () => <Cursor />;

function Item({ label }: { label: string }) {
  const [key, ...words] = label.split('\t');
  return (
    <>
      <Box width={3} flexShrink={0}>
        <Row as="key">{key}</Row>
      </Box>
      <Paragraph>{words.join(' ')}</Paragraph>
    </>
  );
}
