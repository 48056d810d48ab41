"""Statistics, achievements and the leaderboard."""
