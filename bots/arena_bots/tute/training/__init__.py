"""How the weights of `normal` and the networks of `hard` are made. Play imports none of it."""
