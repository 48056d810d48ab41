"""A match as it is played: frames of server-rendered HTML, and the socket that carries them."""
