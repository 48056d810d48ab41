// The talk's share of the table's connection. Frames wait here if the panel has yet to load.

const early = [];
let hear = (frame) => early.push(frame);

export const talkLine = {
  connection: null,
  send: (frame) => talkLine.connection?.send(frame),
  deliver: (frames) => frames.forEach((frame) => hear(frame)),
  listen(onFrame) {
    hear = onFrame;
    talkLine.deliver(early.splice(0));
  },
};
