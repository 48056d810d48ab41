"""The way in for bots that dial the arena, which relays each as an ordinary `BotService`."""
