"""The formats that a league is played in, stage by stage, as plain values."""
