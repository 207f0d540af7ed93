export const IN_PLAY: string[];
export function localTime(ms: number): string;
export function phaseOf(state: object): string;
export function placeOf(state: object): string;
export function cannotPlay(state: object): boolean;
export const zoneName: string;
