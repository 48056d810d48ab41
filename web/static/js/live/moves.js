// Sends a move down the socket. If that is in doubt its form is posted too: it plays only once.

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
    send(url, fields) {
      settled();
      unanswered = { url, fields };
      echo = setTimeout(() => {
        doubted();
        connection.renew();
      }, ECHO_MS);
      const { match, after, action } = Object.fromEntries(fields);
      if (!connection.send({ type: "move", match, after: Number(after), action })) doubted();
    },
    refused(reason) {
      settled();
      showRefusal(reason);
      onFailed();
    },
  };
}
