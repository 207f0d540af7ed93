export const SIDES: ("player" | "banker")[];
export function cardFace(card: string | null): HTMLElement;
export function showHands(node: Element, state: object): void;
export function smallHand(side: string, hand: object): HTMLElement;
