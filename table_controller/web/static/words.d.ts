export const IN_PLAY: string[];
export function changeReason(reason: string): string;
export function localTime(ms: number): string;
