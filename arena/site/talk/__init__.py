"""A room's talk connection: chat, who is there, and the introductions for voice."""

from arena.site.talk.connection import talk

ROUTES = [talk]
