// The pages' sounds. Browsers stay silent until the first touch, and a button says so.

export const audio = new AudioContext();

// Each note is [hertz, seconds].
const TUNES = {
  rejected: {
    wave: "sawtooth",
    notes: [
      [196, 0.16],
      [147, 0.3],
    ],
  },
  repeat: { wave: "sine", notes: [[440, 0.08]] },
  alarm: {
    wave: "square",
    notes: [
      [880, 0.18],
      [660, 0.18],
      [880, 0.18],
      [660, 0.18],
    ],
  },
};

export const play = (tune) => playTune(TUNES[tune], 0.25);

export function playTune({ wave, notes }, level) {
  if (audio.state !== "running") return; // or every missed sound would come at the first touch
  let at = audio.currentTime;
  for (const [frequency, seconds] of notes) {
    const note = new OscillatorNode(audio, { type: wave, frequency });
    const volume = new GainNode(audio);
    volume.gain.setValueAtTime(level, at);
    volume.gain.linearRampToValueAtTime(level / 12, at + seconds);
    note.connect(volume).connect(audio.destination);
    note.start(at);
    note.stop((at += seconds));
  }
}

export function offerSound(button) {
  audio.onstatechange = () => (button.hidden = audio.state === "running");
  audio.onstatechange();
  for (const gesture of ["click", "keydown"]) addEventListener(gesture, () => audio.resume());
}
