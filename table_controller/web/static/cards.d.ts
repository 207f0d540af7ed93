export const SIDES: ("player" | "banker")[];
export function cardFace(card: string | null): HTMLElement;
