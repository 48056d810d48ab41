// A live table, a player's or a spectator's: frames arrive, wait their turn and are shown.

import { talkLine } from "../talk/line.js";
import { showClock } from "./clock.js";
import { connect } from "./connection.js";
import { postFormsInPlace } from "./forms.js";
import { playByKeyboard } from "./keyboard.js";
import { carryMoves } from "./moves.js";
import { announce, showConnectionRefusal } from "./notices.js";
import { pace, speedFactor } from "./pacing.js";
import { play } from "./sounds.js";
import { askedMove, askFirst, draw, offerMoves } from "./stage.js";
import { ignoreStrayTaps } from "./stray-taps.js";

const CARD_FLIGHT_MS = 340;

const line = document.getElementById("line");
const title = document.title;
let shown = { match: line.dataset.match, index: Number(line.dataset.index), my_turn: "myTurn" in line.dataset };
// The frame from which this page last sent a move, unless that move failed.
let movedFrom;

const pacer = pace({
  show(frame, { isLast, isHurried }) {
    // Nobody needs a bell to learn that their own move has left them on turn.
    const ringsTurn = isLast && frame.my_turn && !shown.my_turn;
    // The same moment drawn again, as after a reconnection, leaves a question standing.
    const asked = placeOf(frame) === placeOf(shown) && askedMove();
    shown = frame;
    draw(frame.html, isHurried ? 0 : CARD_FLIGHT_MS * speedFactor());
    setTurn(isLast && frame.my_turn && placeOf(frame) !== movedFrom);
    if (asked && isLast && frame.my_turn) askFirst(document.getElementById(asked.id));
    showClock(isLast ? frame : {});
    if (frame.say) announce(frame.say);
    if (!isHurried) play(frame.sound);
    if (ringsTurn) play("turn");
  },
  onBacklog() {
    setTurn(false);
    document.getElementById("skip")?.removeAttribute("hidden");
  },
  onIdle() {
    const { ending } = document.getElementById("live").dataset;
    if (ending) location.replace(ending);
  },
});

function placeOf({ match, index }) {
  return `${match}/${index}`;
}

function setTurn(isMine) {
  offerMoves(isMine);
  document.title = isMine ? `● ${line.dataset.yourTurn} · ${title}` : title;
}

const connection = connect(line.dataset.socket, shown, {
  onFrames(frames) {
    if (placeOf(frames.at(-1)) !== movedFrom) moves.settled();
    pacer.add(frames);
  },
  onState: (isUp) => (document.getElementById("reconnecting").hidden = isUp),
  onRefusal: showConnectionRefusal,
  onMessage({ talk, refused, rematch }) {
    if (talk) talkLine.deliver(talk);
    if (refused) moves.refused(refused);
    if (rematch === "taken") rematches.settled();
    if (rematch === "post") rematches.declined();
  },
  onClose(isLost) {
    talkLine.deliver([{ type: "closed", isLost }]);
    moves.doubted();
    rematches.doubted();
  },
});
talkLine.connection = connection;

const moves = carryMoves(connection, {
  onFailed() {
    movedFrom = undefined;
    setTurn(shown.my_turn && pacer.isIdle());
  },
});

const rematches = carryMoves(connection, { onFailed() {} });

postFormsInPlace({
  onMove(url, fields) {
    movedFrom = placeOf(shown);
    pacer.skip();
    const { match, after, action } = Object.fromEntries(fields);
    moves.send(url, fields, { type: "move", match, after: Number(after), action });
  },
  onRematch: (url, fields) => rematches.send(url, fields, { type: "rematch" }),
  onPosted() {
    // The form may have made the visitor a guest, whom the open connection knows nothing of.
    if ("anonymous" in line.dataset) connection.renew();
    delete line.dataset.anonymous;
  },
});

playByKeyboard({ skip: pacer.skip });
setTurn(shown.my_turn);
ignoreStrayTaps(document.getElementById("live"));

document.addEventListener("click", ({ target }) => {
  const isOnFelt = target.closest(".felt") && document.querySelector("#skip:not([hidden])");
  if (isOnFelt || target.closest("#skip")) pacer.skip();
});

// Frames are drawn for the deck that was chosen when the connection was made.
document.addEventListener("preferencechange", ({ detail }) => {
  if (detail.name === "deck") connection.renew();
});
