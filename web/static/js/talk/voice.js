// Voice in a room: a link to every other seated player who has turned it on.
// Until this player does, the microphone is not asked for and no address leaves the browser.

import { kept, note, panel, part, randomId, word } from "./page.js";
import { isMuted, table } from "./people.js";
import { VoiceLink } from "./voice-link.js";
import { obstacle, openMicrophone } from "./voice-microphone.js";

/** `preview` shows a problem to somebody whose drawer is closed. */
export function startVoice(send, preview) {
  const wish = kept("sessionStorage", `voice:${panel.dataset.table}`, { on: false, muted: false });
  const microphoneButtons = panel.querySelectorAll("[data-talk=microphone]");
  const links = new Map();
  let online = false;
  let asking = null;
  let microphone = null;
  // As told to the server on this connection. It has `iceServers` once the server has agreed.
  let voice = null;
  let problem = null;
  let soundBlocked = false;

  async function join() {
    if (asking || microphone) return;
    if (obstacle()) return leave(word(obstacle()));
    const request = (asking = {});
    problem = null;
    draw();
    let opened;
    try {
      opened = await openMicrophone({
        onSpeaking: tellMicrophone,
        onLost: () => leave(word("voice-no-microphone")),
      });
    } catch (error) {
      const refused = ["NotAllowedError", "SecurityError"].includes(error.name);
      if (asking === request) leave(word(refused ? "voice-refused" : "voice-no-microphone"));
      return;
    }
    // The player may have left while the browser was asking.
    if (asking !== request) return opened.close();
    [asking, microphone] = [null, opened];
    microphone.mute(wish.get().muted);
    wish.set({ ...wish.get(), on: true });
    introduce();
  }

  function introduce() {
    if (online) {
      voice = { id: randomId(), iceServers: null };
      send({ type: "join-voice", id: voice.id, muted: wish.get().muted });
    }
    update();
  }

  function leave(why = null) {
    if (voice) send({ type: "leave-voice" });
    microphone?.close();
    asking = microphone = voice = null;
    problem = why;
    wish.set({ on: false, muted: false });
    update();
  }

  function tellMicrophone() {
    if (voice) send({ type: "microphone", muted: wish.get().muted, speaking: microphone.speaking });
  }

  function others() {
    if (!voice?.iceServers) return [];
    return table.people.filter((person) => person.voice && person.id !== table.me);
  }

  function update() {
    for (const [id, link] of links) {
      if (others().some((person) => person.voice === id)) continue;
      link.close();
      links.delete(id);
    }
    for (const person of others()) {
      if (!links.has(person.voice)) links.set(person.voice, linkTo(person.voice));
      links.get(person.voice).audio.muted = isMuted(person.id);
    }
    draw();
  }

  function linkTo(id) {
    const mine = voice;
    return new VoiceLink({
      isCaller: mine.id < id,
      microphone: microphone.stream,
      iceServers: () => mine.iceServers,
      send: (signal) => send({ type: "signal", to_voice: id, signal }),
      onChange: draw,
      onSound: play,
    });
  }

  /** After a reload, a browser may keep quiet until the page is touched. */
  async function play() {
    const sounding = [...links.values()].filter((link) => link.audio.srcObject);
    const results = await Promise.allSettled(sounding.map((link) => link.audio.play()));
    soundBlocked = results.some((result) => result.reason?.name === "NotAllowedError");
    draw();
  }

  function trouble() {
    if (!microphone) return problem;
    const lost = others().find((person) => links.get(person.voice)?.state === "failed");
    if (!lost) return soundBlocked ? word("voice-blocked") : null;
    const hasRelay = voice.iceServers.some((server) => server.credential);
    return word(hasRelay ? "voice-failed" : "voice-needs-turn", lost);
  }

  function progress() {
    if (!microphone) return asking ? "asking" : "off";
    if (voice?.iceServers && links.size === 0) return "alone";
    const connected = [...links.values()].filter((link) => link.state === "connected");
    return links.size && connected.length === links.size ? "connected" : "connecting";
  }

  function draw() {
    const [status, state, bad] = [part("voice-status"), progress(), trouble()];
    if (bad && bad !== status.textContent) preview(bad);
    note(status, bad ?? (state === "off" ? null : word(`voice-${state}`)));
    status.classList.toggle("is-bad", Boolean(bad));
    panel.dataset.voice = state;

    const switches = [part("voice-join"), part("voice-leave")];
    const [shown, gone] = state === "off" ? switches : switches.reverse();
    shown.hidden = false;
    if (document.activeElement === gone) shown.focus();
    gone.hidden = true;
    for (const button of microphoneButtons) {
      button.hidden = !microphone;
      button.setAttribute("aria-pressed", wish.get().muted);
    }
  }

  part("voice-join").addEventListener("click", join);
  part("voice-leave").addEventListener("click", () => leave());
  for (const button of microphoneButtons) {
    button.addEventListener("click", () => {
      wish.set({ on: true, muted: !wish.get().muted });
      microphone.mute(wish.get().muted);
      tellMicrophone();
      draw();
    });
  }
  addEventListener("click", () => {
    microphone?.wake();
    if (soundBlocked) play();
  });

  return {
    leave,
    update,
    connected() {
      online = true;
      if (microphone) introduce();
      else if (wish.get().on) join();
    },
    disconnected() {
      [online, voice] = [false, null];
      update();
    },
    granted({ id, ice_servers }) {
      if (voice?.id === id) {
        voice.iceServers = ice_servers;
        tellMicrophone();
        update();
      } else if (voice?.iceServers) {
        leave(word("voice-moved"));
      }
    },
    signalled({ from_voice, to_voice, signal }) {
      if (to_voice === voice?.id) links.get(from_voice)?.receive(signal);
    },
    /** Whether the refusal was of this voice. */
    refused({ id, message }) {
      if (!voice || id !== voice.id) return false;
      leave(message);
      return true;
    },
  };
}
