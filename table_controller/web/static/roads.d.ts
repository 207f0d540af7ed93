export const SHAPES: Record<string, (cell: object, totals?: boolean) => unknown>;
export function showRoad(
  frame: Element,
  cells: object[],
  shape: (cell: object) => unknown,
  asked?: object | null,
): void;
export function markIcon(road: string, mark: object | null): SVGElement;
