// The sound between this browser and one other. The caller offers, and tries again if it fails.

const CONNECT_MS = 20_000;
const DROPPED_MS = 5000;
const RETRY_MS = 3000;

export class VoiceLink {
  /** `connecting`, `connected` or `failed`. A link that has failed says so until it connects. */
  state = "connecting";
  audio = new Audio();
  #options;
  #connection = null;
  #attempt = 0;
  #timer;
  #steps = Promise.resolve();

  /** Options: isCaller, microphone, iceServers(), send(signal), onChange(), onSound(). */
  constructor(options) {
    this.#options = options;
    if (options.isCaller) this.#call();
    else this.#failIn(CONNECT_MS);
  }

  receive({ kind, attempt, sdp, candidate }) {
    if (kind === "offer") {
      if (this.#options.isCaller || attempt <= this.#attempt) return;
      this.#open(attempt);
      this.#step((connection) => connection.setRemoteDescription({ type: kind, sdp }));
      this.#describe();
    } else if (attempt === this.#attempt) {
      this.#step((connection) =>
        kind === "answer"
          ? connection.setRemoteDescription({ type: kind, sdp })
          : connection.addIceCandidate({ candidate, sdpMLineIndex: 0 }),
      );
    }
  }

  close() {
    clearTimeout(this.#timer);
    this.#connection?.close();
    this.#connection = this.audio.srcObject = null;
  }

  #call() {
    this.#open(this.#attempt + 1);
    this.#describe();
  }

  #open(attempt) {
    this.close();
    const { microphone, iceServers, send, onSound } = this.#options;
    this.#attempt = attempt;
    this.#steps = Promise.resolve();
    this.#failIn(CONNECT_MS);
    try {
      this.#connection = new RTCPeerConnection({ iceServers: iceServers() });
    } catch {
      // One of the operator's addresses is malformed. The same network may still do.
      this.#connection = new RTCPeerConnection();
    }
    const connection = this.#connection;
    connection.addTrack(microphone.getAudioTracks()[0], microphone);
    connection.onicecandidate = (event) => {
      const candidate = event.candidate?.candidate;
      if (candidate) this.#step(() => send({ kind: "candidate", attempt, candidate }));
    };
    connection.ontrack = ({ track }) => {
      this.audio.srcObject = new MediaStream([track]);
      onSound();
    };
    connection.onconnectionstatechange = () => {
      if (connection.connectionState === "connected") {
        clearTimeout(this.#timer);
        this.#become("connected");
      } else if (connection.connectionState === "disconnected") {
        this.#failIn(DROPPED_MS);
      } else if (connection.connectionState === "failed") {
        this.#failIn(0);
      }
    };
  }

  #describe() {
    this.#step(async (connection) => {
      await connection.setLocalDescription();
      const { type, sdp } = connection.localDescription;
      this.#options.send({ kind: type, attempt: this.#attempt, sdp });
    });
  }

  /** Steps run in order. One that fails is left to the timer, since another route may still work. */
  #step(work) {
    const connection = this.#connection;
    this.#steps = this.#steps
      .then(() => connection === this.#connection && work(connection))
      .catch(() => {});
  }

  #failIn(milliseconds) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      // What worked a moment ago gets another try before the networks are blamed.
      const worked = this.state === "connected";
      this.#become(worked ? "connecting" : "failed");
      if (this.#options.isCaller) this.#timer = setTimeout(() => this.#call(), RETRY_MS);
      else if (worked) this.#failIn(CONNECT_MS);
    }, milliseconds);
  }

  #become(state) {
    this.state = state;
    this.#options.onChange();
  }
}
