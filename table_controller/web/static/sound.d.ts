export const audio: AudioContext;
export function playTune(tune: { wave: string; notes: number[][] }, level: number): void;
