import { memo } from 'react';
import { useSelector } from '../store/hooks.ts';
import { checkpointOf } from '../store/selectors.ts';
import { CheckpointDialog, CheckpointReminder } from './checkpoint.tsx';
import { MenuDialog } from './menu.tsx';
import { PromptDialog } from './prompt.tsx';
import { StartDialog } from './start.tsx';

const SMALL_SCREEN = 18;
const LEAST_HEIGHT = 3;

/** The box at the foot of the screen, which says what the user can decide now. */
export const Dock = memo(({ width, screenHeight }: { width: number; screenHeight: number }) => {
  const { dialog, checkpoint, isCovered, isIdle, hasBoard } = useSelector((app) => ({
    dialog: app.dialog,
    checkpoint: checkpointOf(app),
    isCovered: app.overlay !== null,
    isIdle: !app.alive && !app.busy,
    hasBoard: app.board !== null,
  }));
  const isSmall = screenHeight < SMALL_SCREEN;
  // The status line and the key bar have a row each. Only a question may take the panels' last rows.
  const polite = screenHeight - 2 - (isSmall ? 4 : 9);
  const urgent = isSmall ? screenHeight - 2 : polite;

  if (dialog?.type === 'prompt') return <PromptDialog prompt={dialog} room={{ width, height: urgent }} />;
  if (dialog) return <MenuDialog key={dialog.title} menu={dialog} maxHeight={urgent} />;
  if (checkpoint && !isCovered)
    return <CheckpointDialog key={checkpoint.id} checkpoint={checkpoint} maxHeight={urgent} />;
  if (checkpoint) return isSmall ? null : <CheckpointReminder checkpoint={checkpoint} />;
  return isIdle && !isCovered && polite >= LEAST_HEIGHT && <StartDialog maxHeight={hasBoard ? polite : urgent} />;
});
