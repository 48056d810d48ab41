"""A league played in one sitting: check-in, rounds that follow one another, and their clock."""
