import { Box } from 'ink';
import { pageContent } from './dialogs/pager.ts';
import { laneGrid, layoutOf } from './layout.ts';
import { boardContent } from './panels/board.ts';
import { budgetContent } from './panels/budget.ts';
import { keyBarLine } from './panels/key-bar.ts';
import { pageOf } from './panels/pages.ts';
import { inside, Panel, Row, Rows, ThemeContext } from './panels/panel.tsx';
import { statusLine } from './panels/status-line.ts';
import { shownKeys, transcriptContent } from './panels/transcript.ts';
import type { Scene } from './scene.ts';
import type { View } from './stores/view.ts';
import type { Size } from './text/line.ts';
import type { Role } from './theme.ts';

export function Screen({ scene }: { scene: Scene }) {
  const { width } = scene.size;
  const { isCovered, banners, dock, body, panels } = layoutOf(scene);
  const { board, budget, main } = panels;
  const edgeOf = (panel: View['focus']): Role =>
    !scene.dialog && (isCovered || scene.focus === panel) ? 'focus' : 'border';
  return (
    <ThemeContext value={scene.theme}>
      <Box flexDirection="column" {...scene.size}>
        <Row line={statusLine(scene)} width={width} />
        <Box flexShrink={0} {...body}>
          <Box flexDirection="column" flexShrink={0}>
            {board && <Panel {...boardContent(scene, inside(board))} size={board} edge={edgeOf('board')} />}
            {budget && <Panel {...budgetContent(scene, inside(budget))} size={budget} edge={edgeOf('budget')} />}
          </Box>
          {main && <Main scene={scene} size={main} edge={edgeOf('main')} />}
        </Box>
        {dock && <Panel {...dock} size={{ width, height: dock.lines.length + 2 }} />}
        <Rows lines={[...banners, keyBarLine(scene, isCovered)]} width={width} />
      </Box>
    </ThemeContext>
  );
}

function Main({ scene, size, edge }: { scene: Scene; size: Size; edge: Role }) {
  const page = pageOf(scene);
  if (page) return <Panel {...pageContent(page, scene.query, inside(size))} size={size} edge={edge} />;
  const keys = shownKeys(scene);
  const grid = laneGrid(keys.length, size);
  return grid.map((sizes, column) => (
    <Box key={keys[column] ?? 'run'} flexDirection="column" flexShrink={0}>
      {sizes.map((lane, row) => {
        const key = keys[row * grid.length + column] ?? null;
        return <Panel key={key} {...transcriptContent(scene, key, inside(lane))} size={lane} edge={edge} />;
      })}
    </Box>
  ));
}
