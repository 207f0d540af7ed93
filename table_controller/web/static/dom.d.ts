export type Child = Node | string | number | null | undefined | false | Child[];
export function el(tag: string, attributes?: object, ...children: Child[]): HTMLElement;
export function svg(tag: string, attributes?: object, ...children: Child[]): SVGElement;
export function $(selector: string, within?: ParentNode): HTMLElement;
export function setText(node: Element, value: unknown): void;
export function redraw(node: Element, facts: unknown, build: () => Child): void;
export function button(label: string | number, onclick: () => void, style?: string): HTMLElement;
export function dialog<Answer>(
  title: string,
  build: (close: (answer: Answer) => void) => Child,
): Promise<Answer | null>;
export function toast(text: string, style?: string, ms?: number): HTMLElement;
