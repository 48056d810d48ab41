// Counts down the turn of whoever is on the clock. The server alone decides when it has run out.

import { play } from "./sounds.js";

const SHORT_SECONDS = 5;
let timer;

export function showClock({ clock, deadline, my_turn: isMine }) {
  clearInterval(timer);
  if (!clock) return;
  let shownSeconds;
  const tick = () => {
    const face = document.querySelector(".clock");
    if (!face) return;
    const left = Math.max(Math.min(deadline - performance.now(), clock.turn_ms), 0);
    const seconds = Math.ceil(left / 1000);
    face.style.setProperty("--left", left / clock.turn_ms);
    if (seconds === shownSeconds) return;
    face.textContent = shownSeconds = seconds;
    const isShort = seconds <= SHORT_SECONDS && left < clock.turn_ms / 2;
    face.classList.toggle("is-short", isShort);
    if (isShort && isMine && seconds > 0) play("tick");
  };
  tick();
  timer = setInterval(tick, 100);
}
