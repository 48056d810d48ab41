// A room's chat.
