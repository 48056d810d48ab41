// Opening the microphone, and telling when somebody speaks into it.

const LISTEN_EVERY_MS = 80;
const SPEECH_LEVEL = 0.02;
// Longer than a pause between words. It also bounds how often the server is told.
const STILL_SPEAKING_MS = 1200;

/** Why this page can have no voice, as the key of a message, or null. */
export function obstacle() {
  if (!isSecureContext) return "voice-insecure";
  return navigator.mediaDevices && window.RTCPeerConnection ? null : "voice-unsupported";
}

export async function openMicrophone({ onSpeaking, onLost }) {
  const stream = await navigator.mediaDevices.getUserMedia({
    audio: { echoCancellation: true, noiseSuppression: true },
  });
  const [track] = stream.getAudioTracks();
  track.onended = onLost;
  const context = new AudioContext();
  const analyser = new AnalyserNode(context, { fftSize: 4096 });
  context.createMediaStreamSource(stream).connect(analyser);
  const samples = new Float32Array(analyser.fftSize);
  let heardAt = -Infinity;

  const listening = setInterval(() => {
    analyser.getFloatTimeDomainData(samples);
    const level = Math.sqrt(samples.reduce((sum, each) => sum + each * each, 0) / samples.length);
    if (level > SPEECH_LEVEL) heardAt = performance.now();
    const speaking = performance.now() - heardAt < STILL_SPEAKING_MS;
    if (speaking === microphone.speaking) return;
    microphone.speaking = speaking;
    onSpeaking();
  }, LISTEN_EVERY_MS);

  const microphone = {
    stream,
    speaking: false,
    mute: (muted) => (track.enabled = !muted),
    wake: () => context.resume(),
    close() {
      clearInterval(listening);
      track.stop();
      context.close();
    },
  };
  return microphone;
}
