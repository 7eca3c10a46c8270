import { dockContent } from './dialogs/dock.ts';
import { bannerLines } from './panels/banners.ts';
import { leastBudgetRows } from './panels/budget.ts';
import { overlayOf } from './panels/pages.ts';
import type { Scene } from './scene.ts';
import type { PANELS } from './stores/view.ts';
import { clamp, type Size } from './text/line.ts';

const THREE_PANELS: Size = { width: 72, height: 8 };
const LANE: Size = { width: 56, height: 5 };
const FULL_BUDGET_ROWS = 7;

type Panels = Partial<Record<(typeof PANELS)[number], Size>>;

/** Where everything goes. Keys need this as much as frames do, to know how far a page is. */
export function layoutOf(scene: Scene) {
  const { width, height } = scene.size;
  const isCovered = overlayOf(scene) !== null;
  const banners = bannerLines(scene);
  const between = height - 2 - banners.length;
  const dock = dockContent(scene, { width, height: between }, isCovered);
  const body = { width, height: Math.max(0, between - (dock ? dock.lines.length + 2 : 0)) };
  return { isCovered, banners, dock, body, panels: panelsOf(scene, body, isCovered) };
}

function panelsOf(scene: Scene, body: Size, isCovered: boolean): Panels {
  const { width, height } = body;
  if (height < 3) return {};
  if (isCovered || (!scene.board && !scene.state.run)) return { main: body };
  if (scene.zoomed || width < THREE_PANELS.width || height < THREE_PANELS.height) return { [scene.focus]: body };
  const left = clamp(Math.round(width * 0.42), 36, 64);
  const budget = 2 + (scene.size.height >= 30 && height >= 18 ? FULL_BUDGET_ROWS : leastBudgetRows(scene));
  return {
    board: { width: left, height: height - budget },
    budget: { width: left, height: budget },
    main: { width: width - left, height },
  };
}

/** Columns of sizes for up to `count` lanes: side by side where each stays wide enough, else stacked. */
export function laneGrid(count: number, { width, height }: Size): Size[][] {
  const columns = clamp(Math.floor(width / LANE.width), 1, count);
  const fitting = Math.min(count, columns * Math.max(1, Math.floor(height / LANE.height)));
  const share = (total: number, parts: number, index: number) => Math.floor((total + parts - 1 - index) / parts);
  return Array.from({ length: columns }, (_, column) => {
    const rows = share(fitting, columns, column);
    return Array.from({ length: rows }, (_, row) => ({
      width: share(width, columns, column),
      height: share(height, rows, row),
    }));
  });
}
