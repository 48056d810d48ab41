"""The tables that people sit at: rooms, the live table and talk."""
