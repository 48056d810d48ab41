"""A class's hand-ins: finding whose each is, unpacking it, and running it safely and fairly."""
