type Child = Node | string | number | null | undefined | false | Child[];
export function el(tag: string, attributes?: object, ...children: Child[]): HTMLElement;
export function button(label: string | number, onclick: () => void, style?: string): HTMLElement;
export function dialog<Answer>(
  title: string,
  build: (close: (answer: Answer) => void) => Child,
): Promise<Answer | null>;
export function toast(text: string, style?: string, ms?: number): HTMLElement;
