export const IN_PLAY: string[];
export function changeReason(reason: string): string;
export function localTime(ms: number): string;
export const WINS: Record<string, string>;
export function sentence(name: string): string;
export function phaseOf(state: object): string;
export function placeOf(state: object): string;
export function cannotPlay(state: object): boolean;
export const zoneName: string;
