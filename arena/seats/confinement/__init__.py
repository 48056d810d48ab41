"""Running other people's code on one's own machine, inside bubblewrap."""
