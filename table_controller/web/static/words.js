// The floor's words for the names in documents and events.

export const PHASES = {
  closed: "Table closed",
  shuffling: "Shuffling",
  burning: "Burning cards",
  waiting: "Next round soon",
  betting: "Please place your bets",
  last_bets: "Last bets",
  dealing: "Bets closed",
  confirming: "Checking the cards",
};

export const IN_PLAY = ["betting", "last_bets", "dealing", "confirming"];

export const WINS = { player: "Player wins", banker: "Banker wins", tie: "Tie" };

const CHANGE_REASONS = {
  age: "they are too old",
  idle: "the table stood idle",
  video_lost: "the video was lost",
  dropped_cards: "cards fell to the floor",
  defective_barcode: "a barcode is defective",
  impossible_card: "a card did not belong in the shoe",
};

export function sentence(name) {
  const words = String(name).replace(/[_.]/g, " ");
  return words.charAt(0).toUpperCase() + words.slice(1);
}

export const changeReason = (reason) => CHANGE_REASONS[reason] ?? sentence(reason).toLowerCase();

const incidentTitles = Object.create(null);
export const learnTitles = (titles) => Object.assign(incidentTitles, titles);
export const incidentName = (kind) => incidentTitles[kind] ?? sentence(kind);

export const closingNotice = ({ closing }) => (closing ? "Closes after this round" : null);

export function phaseOf({ phase, winner, prompt }) {
  if (phase === "result") return winner ? WINS[winner] : "Result voided";
  if (prompt === "no_bets") return "No bets on this round";
  return PHASES[phase] ?? sentence(phase);
}

export const cannotPlay = ({ prompt, instruction }) =>
  prompt
    ? ["wait_for_broker", "connect_reader"].includes(prompt)
    : ["Wait for the broker", "Connect the card reader"].includes(instruction);

export const setInPlay = ({ sets }) => sets?.find((set) => set.in_play)?.name;

export const placeOf = ({ shoe, round }) =>
  [shoe && `Shoe ${shoe}`, round && `Round ${round}`].filter(Boolean).join(" · ");

const two = (number) => String(number).padStart(2, "0");

export function stopwatch(ms) {
  if (Number.isNaN(ms)) return "";
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(seconds % 60)}`;
}

export function roughly(ms) {
  const minutes = Math.max(0, Math.ceil(ms / 60000));
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)}h ${two(minutes % 60)}m`;
}

// In this device's time zone, as a date-and-time field spells it: 2026-03-01T12:00:05.
export function localTime(ms) {
  const offset = new Date(ms).getTimezoneOffset() * 60000;
  return new Date(ms - offset).toISOString().slice(0, 19);
}

// For a search field: seconds that nobody typed would narrow a minute down to one round.
export const thisMinute = () => `${localTime(Date.now()).slice(0, 16)}:00`;

export const zoneName = Intl.DateTimeFormat().resolvedOptions().timeZone;
