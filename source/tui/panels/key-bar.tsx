import { Box } from 'ink';
import { memo } from 'react';
import { Hints, KeyHint } from '../components/hints.tsx';
import { useSelector } from '../store/hooks.ts';
import { type KeyOffer, leavingKeys, offeredKeys } from '../store/key-offers.ts';
import type { Size } from '../text/line.ts';

/** The keys that matter now, as far as they fit. */
export const KeyBar = memo((size: Size) => {
  const offered = useSelector((app) => offeredKeys(app, size));
  const leaving = useSelector((app) => leavingKeys(app, size));
  return (
    <Box paddingX={1} flexShrink={0}>
      <Hints always={leaving.map(hintFor)}>{offered.map(hintFor)}</Hints>
    </Box>
  );
});

function hintFor(offer: KeyOffer) {
  const [name = '', words = ''] = offer.split('\t');
  return (
    <KeyHint key={offer} name={name}>
      {words}
    </KeyHint>
  );
}
