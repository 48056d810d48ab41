// The table's sounds, synthesised so that nothing has to be downloaded.

// Notes as [hertz, starts after, lasts], in seconds.
const TUNES = {
  turn: [[784, 0.14, 0.16], [1175, 0.24, 0.34]],
  call: [[330, 0, 0.12], [440, 0.08, 0.22]],
  gain: [[523, 0, 0.14], [659, 0.09, 0.14], [784, 0.18, 0.3]],
  loss: [[392, 0, 0.16], [330, 0.13, 0.3]],
  win: [[523, 0, 0.2], [659, 0.13, 0.2], [784, 0.26, 0.2], [1047, 0.39, 0.7]],
  defeat: [[392, 0, 0.28], [349, 0.22, 0.28], [262, 0.44, 0.6]],
  tick: [[1000, 0, 0.05]],
};
// When each card lands.
const FLICKS = { card: [0], deal: [0, 0.07, 0.14, 0.21, 0.28] };
const FLICK_SECONDS = 0.07;

let audio;
let noise;

export function play(name) {
  if (!name || document.documentElement.dataset.sound === "off") return;
  // Browsers keep a page silent until it has been touched, and complain of any attempt.
  if (!wake()) return;
  for (const [hertz, after, lasts] of TUNES[name] ?? []) {
    sound(new OscillatorNode(audio, { type: "triangle", frequency: hertz }), 0.13, after, lasts);
  }
  for (const after of FLICKS[name] ?? []) {
    const source = new AudioBufferSourceNode(audio, { buffer: noise });
    const paper = new BiquadFilterNode(audio, { type: "bandpass", frequency: 1900, Q: 0.7 });
    sound(source, 0.35, after, FLICK_SECONDS, source.connect(paper));
  }
}

function wake() {
  if (!window.AudioContext || navigator.userActivation?.hasBeenActive === false) return false;
  if (!audio) {
    audio = new AudioContext();
    noise = audio.createBuffer(1, audio.sampleRate * FLICK_SECONDS, audio.sampleRate);
    noise.getChannelData(0).forEach((_, at, samples) => (samples[at] = Math.random() * 2 - 1));
  }
  if (audio.state !== "running") audio.resume().catch(() => {});
  return audio.state === "running";
}

function sound(source, volume, after, lasts, output = source) {
  const start = audio.currentTime + after;
  const envelope = new GainNode(audio, { gain: 0 });
  envelope.gain.setValueAtTime(0, start);
  envelope.gain.linearRampToValueAtTime(volume, start + 0.006);
  envelope.gain.exponentialRampToValueAtTime(0.001, start + lasts);
  output.connect(envelope).connect(audio.destination);
  source.start(start);
  source.stop(start + lasts);
}

// Safari lets sound begin only inside a gesture.
for (const gesture of ["click", "keydown"]) {
  addEventListener(gesture, () => document.documentElement.dataset.sound !== "off" && wake());
}
