import { Box, useWindowSize } from 'ink';
import { useLayoutEffect, useMemo } from 'react';
import type { App } from './app.ts';
import { Frame, useHeight } from './components/panel.tsx';
import { ThemeContext } from './components/text.tsx';
import { Dock } from './dialogs/dock.tsx';
import { PanelKeysContext } from './input/panel-keys.ts';
import { inputRouter } from './input/router.ts';
import { Banners } from './panels/banners.tsx';
import { BoardColumn } from './panels/board.tsx';
import { BudgetPanel } from './panels/budget.tsx';
import { DeskPanel } from './panels/desk.tsx';
import { KeyBar } from './panels/key-bar.tsx';
import { MainPanel } from './panels/main.tsx';
import { StatusLine } from './panels/status-line.tsx';
import { AppContext, useApp, useSelector } from './store/hooks.ts';
import { checkpointOf, focusOf } from './store/selectors.ts';
import { TerminalKeys, useTerminal } from './terminal/full-screen.tsx';
import { clamp, type Size } from './text/line.ts';

/** With less room than this, one panel shows at a time. */
const SIDE_BY_SIDE: Size = { width: 72, height: 11 };

export function AppScreen({ app }: { app: App }) {
  const { columns, rows } = useWindowSize();
  app.terminal = useTerminal();
  return (
    <AppContext value={app}>
      <TerminalKeys onInput={useMemo(() => inputRouter(app), [app])} />
      <Screen size={{ width: columns, height: rows }} />
    </AppContext>
  );
}

function Screen({ size }: { size: Size }) {
  const app = useApp();
  const checkpoint = useSelector((state) => checkpointOf(state)?.id ?? '');
  useLayoutEffect(() => {
    app.shown = { id: checkpoint, at: performance.now() };
  }, [app, checkpoint]);
  return (
    <ThemeContext value={useSelector(({ theme }) => theme)}>
      <PanelKeysContext value={app.panelKeys}>
        <Frame size={size}>
          {({ width, height }) => (
            <>
              <StatusLine width={size.width} />
              <Panels width={width} screenHeight={height} />
              <Dock width={width} screenHeight={height} />
              <Banners maxHeight={Math.max(1, Math.floor(height / 4))} />
              <KeyBar width={width} height={height} />
            </>
          )}
        </Frame>
      </PanelKeysContext>
    </ThemeContext>
  );
}

/** The panels share the room that the other parts of the screen leave. */
function Panels({ width, screenHeight }: { width: number; screenHeight: number }) {
  const [ref, height] = useHeight(screenHeight - 2);
  return (
    <Box ref={ref} flexGrow={1} flexBasis={0} overflowY="hidden">
      {height > 2 && <Columns width={width} height={height} />}
    </Box>
  );
}

function Columns({ width, height }: Size) {
  const only = useSelector((app) => {
    if (app.overlay || (!app.board && !app.state.run)) return 'main';
    return app.zoomed || width < SIDE_BY_SIDE.width || height < SIDE_BY_SIDE.height ? focusOf(app) : null;
  });
  const sideWidth = only ? width : clamp(Math.round(width * 0.46), 36, 64);
  const side = { width: sideWidth, height };
  const shows = (panel: typeof only) => only === null || only === panel;
  return (
    <>
      {only !== 'main' && (
        <Box flexDirection="column" flexShrink={0} width={sideWidth}>
          {shows('desk') && <DeskPanel {...side} isAlone={only !== null} />}
          {shows('board') && <BoardColumn {...side} />}
          {shows('budget') && <BudgetPanel {...side} isAlone={only !== null} />}
        </Box>
      )}
      {shows('main') && <MainPanel width={only ? width : width - sideWidth} height={height} />}
    </>
  );
}
