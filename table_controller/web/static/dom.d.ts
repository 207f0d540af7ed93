type Child = Node | string | number | null | undefined | false | Child[];
export function el(tag: string, attributes?: object, ...children: Child[]): HTMLElement;
