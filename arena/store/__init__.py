"""Tables, migrations and queries. Functions here take a session; `service` opens transactions."""
