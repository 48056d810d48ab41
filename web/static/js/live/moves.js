// Sends a move or a rematch down the socket. If that is in doubt its form is posted too: it counts once.

import { post } from "./forms.js";
import { showRefusal } from "./notices.js";

// How long a move may go without an answer before the connection is doubted.
const ECHO_MS = 4000;

export function carryMoves(connection, { onFailed }) {
  let unanswered = null;
  let echo;

  function settled() {
    clearTimeout(echo);
    unanswered = null;
  }

  async function doubted() {
    if (!unanswered) return;
    const { url, fields } = unanswered;
    unanswered = null;
    if (!(await post(url, fields))) onFailed();
  }

  return {
    settled,
    doubted,
    send(url, fields, message) {
      settled();
      unanswered = { url, fields };
      echo = setTimeout(() => {
        doubted();
        connection.renew();
      }, ECHO_MS);
      if (!connection.send(message)) doubted();
    },
    declined() {
      clearTimeout(echo);
      doubted();
    },
    refused(reason) {
      settled();
      showRefusal(reason);
      onFailed();
    },
  };
}
